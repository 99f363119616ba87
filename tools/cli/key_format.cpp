#include "tools/cli/key_format.h"

#include "tools/cli/keys/key_parser.h"
#include "tools/cli/output.h"
#include "tools/cli/quantities.h"

namespace blockbloom::cli {
namespace {

constexpr const char* region_field = "region";
// Lists every version that read some of the file's keys.
constexpr const char* rules_field = "phone_rules";

std::string field(const Metadata& metadata, std::string_view name) {
  const auto found = metadata.find(name);
  return found == metadata.end() ? "" : found->second;
}

void add_rules(Metadata& metadata, const std::string& version) {
  if (version.empty()) return;
  std::string& versions = metadata[rules_field];
  if (versions.find(version) == std::string::npos) {
    versions += (versions.empty() ? "" : ", ") + version;
  }
}

std::string region_for(KeyType type, const Options& options, const std::string& recorded) {
  if (options.region && type != KeyType::phone) {
    fail("--region is for --type phone, and the type here is {}", traits_of(type).name);
  }
  if (options.region) return checked_region(*options.region);
  return recorded;
}

KeyType recorded_type(const std::string& path, const KeyScheme& scheme, const Options& options) {
  if (scheme.type.empty()) {
    if (options.type) return *options.type;
    fail("{}: does not record its key type; give --type, as int or bytes", path);
  }
  const auto type = key_type_named(scheme.type);
  if (!type) fail("{}: has keys of type '{}', which this program cannot read", path, scheme.type);
  if (options.type && options.type != type) {
    fail("{}: has keys of type {}, not {}; leave --type out", path, scheme.type,
         traits_of(*options.type).name);
  }
  return *type;
}

}  // namespace

KeyFormat new_format(const Options& options) {
  KeyFormat format;
  format.type = options.type.value_or(KeyType::text);
  format.region = region_for(format.type, options, "");
  format.scheme = {options.seed.value_or(default_seed), std::string(traits_of(format.type).name)};
  if (!format.region.empty()) format.metadata[region_field] = format.region;
  if (format.type == KeyType::phone) add_rules(format.metadata, phone_rules_version());
  return format;
}

KeyFormat recorded_format(const std::string& path, const FileInfo& info, const Options& options) {
  KeyFormat format;
  format.type = recorded_type(path, info.scheme, options);
  format.region = region_for(format.type, options, field(info.metadata, region_field));
  format.scheme = info.scheme;
  format.metadata = info.metadata;
  if (options.seed && options.seed != info.scheme.seed) {
    fail("{}: has another seed; leave --seed out", path);
  }
  if (format.type == KeyType::phone) {
    const std::string theirs = field(info.metadata, rules_field);
    const std::string ours = phone_rules_version();
    if (!theirs.empty() && theirs != ours) {
      note(
          fmt::format("{}: built with libphonenumber {}, and this program has {}; a few spellings "
                      "may be read differently, so "
                      "rebuild it to be sure",
                      path, format_text(theirs), format_text(ours)));
    }
    add_rules(format.metadata, ours);
  }
  return format;
}

void combine_metadata(Metadata& metadata, const Metadata& other) {
  // With two regions, neither can be assumed.
  if (field(metadata, region_field) != field(other, region_field)) metadata.erase(region_field);
  add_rules(metadata, field(other, rules_field));
}

Plan plan_for_rows(std::uint64_t keys, double rate, KeyType type, Prefer prefer) {
  const auto lookups = static_cast<double>(traits_of(type).max_lookups);
  if (rate / lookups < min_rate) {
    fail("the lowest --fpr for --type {} is {}; for no false hits at all, build with --exact",
         traits_of(type).name, format_rate(min_rate * lookups));
  }
  return blockbloom::plan(keys, rate / lookups, prefer);
}

double lookups_a_row(const KeyScheme& scheme) {
  const KeyType type = key_type_named(scheme.type).value_or(KeyType::bytes);
  return static_cast<double>(traits_of(type).max_lookups);
}

}  // namespace blockbloom::cli
