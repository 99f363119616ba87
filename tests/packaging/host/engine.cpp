#include <blockbloom/blockbloom.h>
#include <xxhash.h>

bool engine_works() {
  blockbloom::Filter filter(blockbloom::plan(100, 0.001));
  filter.insert("present");
  return filter.may_contain(blockbloom::Hash{XXH3_64bits("present", 7)}) &&
         !filter.may_contain("absent");
}
