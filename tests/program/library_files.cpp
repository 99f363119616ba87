// Saves, in the current directory, filters that the program can meet but does not make. Each holds
// the integer 12025550123 and is named for what sets it apart.
#include <cstdint>

#include "blockbloom/file.h"

int main() {
  const auto save = [](auto filter, const char* name, const blockbloom::Metadata& metadata = {}) {
    filter.insert(std::int64_t{12025550123});
    blockbloom::save(filter, name, metadata);
  };
  const blockbloom::Plan plan = blockbloom::plan(100, 1e-6);
  save(blockbloom::Filter(plan), "untyped", {{"kind", "\"\x1b[2J\xff"}});
  save(blockbloom::Filter(plan, {.type = "uuid"}), "foreign");
  save(blockbloom::Filter(plan, {.type = "phone"}), "older", {{"phone_rules", "7.0"}});
  save(blockbloom::CountingFilter(plan, {.type = "int"}), "counting");
  save(blockbloom::ClassicFilter(blockbloom::classic_plan(100, 1e-6), {.type = "int"}), "classic");
}
