#include "tools/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <thread>

#include "blockbloom/kernel.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/keys/key_parser.h"
#include "tools/cli/quantities.h"

namespace blockbloom::cli {
namespace {

// More than this wait on the one stream of input and output, and only cost memory.
constexpr unsigned max_default_threads = 16;

std::optional<std::uint64_t> parse_seed(std::string_view text) {
  std::uint64_t seed = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, seed);
  return result.ec == std::errc{} && result.ptr == end ? std::optional(seed) : std::nullopt;
}

std::optional<unsigned> parse_threads(std::string_view text) {
  const auto count = parse_count(text);
  if (!count || *count < 1 || *count > max_threads) return std::nullopt;
  return static_cast<unsigned>(*count);
}

std::optional<char> parse_separator(std::string_view text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() != 1 || text.find_first_of("\"\r\n") == 0) return std::nullopt;
  return text.front();
}

std::optional<Prefer> parse_prefer(std::string_view text) {
  if (text == "memory") return Prefer::memory;
  return text == "speed" ? std::optional(Prefer::speed) : std::nullopt;
}

// An empty name is most often a shell variable that was never set.
std::optional<std::string> parse_name(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(std::string(text));
}

std::string type_names() {
  std::string names;
  for (const KeyTraits& traits : key_types) (names += names.empty() ? "" : ", ") += traits.name;
  return names;
}

// Declares one subcommand, from the options that subcommands share.
class Command {
 public:
  Command(CLI::App& app, Invocation& invocation, const char* name, decltype(Invocation::run) run,
          const char* purpose, const std::string& examples)
      : command_(app.add_subcommand(name, purpose)), options_(invocation.options) {
    command_->footer("Examples:\n" + examples);
    command_->final_callback([&invocation, run] { invocation.run = run; });
  }

  // An option that `parse` reads into `field`. `expected` says what it takes, in an error.
  template <class Field, class Parse>
  CLI::Option* value(const std::string& name, const char* label, Field& field, Parse parse,
                     const std::string& help, const std::string& expected) {
    const auto store = [=, &field](const CLI::results_t& texts) {
      const auto parsed = parse(texts.back());
      if (!parsed) fail("{} takes {}, not {}", name, expected, format_text(texts.back()));
      field = *parsed;
      return true;
    };
    return command_->add_option(name, CLI::callback_t(store), help)->type_name(label);
  }

  Command& file(const char* name, std::string& field, const char* help, bool required = true) {
    value(name, name[0] == '-' ? "FILE" : "", field, parse_name, help, "a file name")
        ->required(required);
    return *this;
  }

  Command& flag(const char* name, bool& field, const char* help) {
    command_->add_flag(name, field, help);
    return *this;
  }

  CLI::Option* files(const char* name, const char* help) {
    return command_->add_option(name, options_.inputs, help)->type_name("");
  }

  CLI::Option* keys(const char* help) {
    return value("--keys", "N", options_.keys, parse_count, help,
                 "a count such as 5000, 1e9 or 20M");
  }

  CLI::Option* rate(const char* help) {
    return value("--fpr", "RATE", options_.rate, parse_rate, help,
                 "a rate above 0 and below 1, such as 1%, 0.01 or 1e-6");
  }

  CLI::Option* prefer() {
    return value("--prefer", "memory|speed", options_.prefer, parse_prefer,
                 "The smallest filter (default), or the fastest in up to 1.2x that size",
                 "memory or speed");
  }

  void seed() {
    value("--seed", "N", options_.seed, parse_seed,
          "The seed of the hash; keep one secret if strangers choose the keys",
          "a whole number from 0 to 2^64 - 1");
  }

  void type() {
    value("--type", "TYPE", options_.type, key_type_named,
          "One of " + type_names() + " (default: the file's, or text)", "one of " + type_names());
  }

  void threads() {
    value("--threads", "N", options_.scan.threads, parse_threads, "Default: one a core",
          fmt::format("a count from 1 to {}", max_threads));
  }

  void column(const char* name, auto& field, const char* help) {
    value(name, "NAME|N|N+M", field, parse_name, help, "a name or a number");
  }

  Command& lists(const char* name) {
    files(name, "Lists or tables, plain or compressed (default: standard input)");
    command_->preparse_callback([&inputs = options_.inputs](std::size_t) { inputs = {"-"}; });
    type();
    value("--region", "CODE", options_.region, parse_name,
          "The country of phone numbers without a +, as US or CN; or intl", "a country's code");
    column("--column", options_.scan.column, "The key's column in a table; 0 is the whole row");
    flag("--header", options_.scan.header, "The first row names the columns");
    value("--separator", "CHAR", options_.scan.separator, parse_separator,
          "Between columns (default: found from the first rows)", "one character, or tab");
    file("--rejects", options_.rejects, "Collect unreadable rows here, instead of stopping", false);
    threads();
    return *this;
  }

  Command& selection() {
    flag("-v,--invert-match", options_.invert, "Print the other rows");
    return flag("-c,--count", options_.count, "Print only the number of rows");
  }

 private:
  CLI::App* command_;
  Options& options_;
};

void declare_commands(CLI::App& app, Invocation& invocation) {
  Options& options = invocation.options;

  Command plan(app, invocation, "plan", run_plan, "Show the size and rate of a filter",
               "  blockbloom plan --keys 1e9 --fpr 0.1%\n"
               "  blockbloom plan --keys 1e9 --memory 2G");
  plan.keys("How many distinct keys")->required();
  CLI::Option* const rate = plan.rate("The false-positive rate (default: 1%)");
  CLI::Option* const prefer = plan.prefer();
  plan.value("--memory", "SIZE", options.memory, parse_size, "The most memory to use",
             "a size such as 512M or 2G")
      ->excludes(rate, prefer);
  plan.type();

  Command build(app, invocation, "build", run_build, "Make a filter from lists",
                "  blockbloom build known.txt -o known.bloom --type phone --region US --exact\n"
                "  blockbloom build users.csv.gz --column email --type email -o users.bloom\n"
                "  blockbloom build part1.txt -o part1.bloom --keys 1e9 --fpr 0.1%");
  build.file("-o,--output", options.target, "The filter to write");
  build.flag("--exact", options.exact, "Add an index: no false hits, and keys can be removed");
  build.rate("The false-positive rate (default: 1%)");
  build.prefer();
  build.keys("Reserve room for this many keys in all, to add or merge later");
  build.lists("LIST").seed();

  Command(app, invocation, "probe", run_probe, "Print the rows that are, or may be, in a filter",
          "  blockbloom probe known.bloom new.txt\n"
          "  blockbloom probe -v known.bloom leads.csv --column phone > unknown.csv\n"
          "  tail -f hosts.log | blockbloom probe blocked.bloom")
      .file("FILE", options.source, "A filter")
      .selection()
      .lists("INPUT");

  Command(app, invocation, "match", run_match, "Print the rows that are in a list, exactly",
          "  blockbloom match known.txt new.txt --type phone --region CN\n"
          "  blockbloom match -v opted-out.txt users.csv --column email --type email")
      .file("LIST", options.source, "The list to look in, of any size")
      .selection()
      .lists("INPUT")
      .column("--list-column", options.list_column,
              "The key's column in LIST (default: --column, if LIST is a table)");

  Command(app, invocation, "add", run_add, "Add keys to a filter",
          "  blockbloom add known.bloom today.txt")
      .file("FILE", options.target, "An exact filter, or a plain one with room")
      .lists("INPUT");

  Command(app, invocation, "remove", run_remove, "Remove keys from an exact filter",
          "  blockbloom remove known.bloom closed.txt")
      .file("FILE", options.target, "A filter built with --exact")
      .lists("INPUT");

  Command merge(app, invocation, "merge", run_merge, "Combine filters",
                "  blockbloom merge part1.bloom part2.bloom -o all.bloom");
  merge.files("FILE", "Exact filters, or plain ones built with the same --keys and --fpr")
      ->required();
  merge.file("-o,--output", options.target, "The filter to write").threads();

  Command dedup(app, invocation, "dedup", run_dedup,
                "Print each row the first time that it is seen",
                "  blockbloom dedup --fpr 1e-6 events.log\n"
                "  crawler | blockbloom dedup --fpr 1e-6 --type url --state seen.bloom");
  dedup.rate("The share of new rows that may be lost; needed, unless --state has it");
  dedup.file("--state", options.target, "Remember the rows from one run to the next", false);
  dedup.keys("A guess at the number of distinct rows; a good one saves time and memory");
  dedup.lists("INPUT").seed();

  Command(app, invocation, "info", run_info, "Describe a filter",
          "  blockbloom info known.bloom --verify")
      .file("FILE", options.source, "A filter")
      .flag("--verify", options.verify, "Check every byte, the index included")
      .flag("--json", options.json, "Print JSON")
      .threads();
}

}  // namespace

std::optional<Invocation> parse_command_line(int argc, const char* const* argv) {
  Invocation invocation;
  invocation.options.scan.threads =
      std::clamp(std::thread::hardware_concurrency(), 1U, max_default_threads);

  CLI::App app("Checks rows against huge lists of numbers, addresses and names.", "blockbloom");
  app.footer(
      "Examples:\n"
      "  blockbloom match known.txt new.txt --type phone --region US\n"
      "  blockbloom build known.txt -o known.bloom --type phone --region US --exact\n"
      "  blockbloom probe known.bloom new.txt\n"
      "  blockbloom probe --help\n\n"
      "The exit status is grep's: 0 for success, 1 if no row was selected, 2 for an error.");
  app.set_version_flag("--version", [] {
    return fmt::format("blockbloom {}\nkernel: {}\nphone rules: {}", BLOCKBLOOM_VERSION_TEXT,
                       kernel_name(), phone_rules_version());
  });
  app.require_subcommand(0, 1);
  declare_commands(app, invocation);

  const auto refuse = [&](std::string_view cause) {
    const auto commands = app.get_subcommands();
    fail("{}; see 'blockbloom {}--help'", cause,
         commands.empty() ? "" : commands.front()->get_name() + " ");
  };
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return std::nullopt;
  } catch (const CLI::CallForVersion& version) {
    print(std::string(version.what()) + "\n");
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    if (argc > 1 && argv[1][0] != '-' && app.get_subcommands().empty()) {
      refuse("unknown command " + format_text(argv[1]));
    }
    refuse(error.what());
  }
  if (invocation.run == nullptr) refuse("no command was given");
  return invocation;
}

}  // namespace blockbloom::cli
