// The C API: build a filter, and probe it with a batch.
#include <blockbloom/c.h>

#include <stdio.h>

int main(void) {
  const int64_t known_ids[] = {7, 11, 13};
  const int64_t new_ids[] = {10, 11, 12, 13};
  const blockbloom_keys known = {.format = BLOCKBLOOM_INT64, .values = known_ids, .count = 3};
  const blockbloom_keys asked = {.format = BLOCKBLOOM_INT64, .values = new_ids, .count = 4};

  blockbloom_plan plan;
  blockbloom_filter* filter = NULL;
  uint32_t rows[4];
  size_t hits = 0;
  const bool failed = blockbloom_plan_for_rate(3, 0.01, BLOCKBLOOM_ROUND_TIGHT, &plan) ||
                      blockbloom_create(&plan, NULL, &filter) ||
                      blockbloom_insert(filter, &known) ||
                      blockbloom_select(filter, &asked, rows, 4, &hits);
  if (failed) fprintf(stderr, "%s\n", blockbloom_last_error());
  for (size_t i = 0; i < hits; ++i) printf("row %u may be known\n", rows[i]);
  blockbloom_destroy(filter);
  return failed;
}
