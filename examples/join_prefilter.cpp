// A hash join's pre-filter: which orders can belong to one of the chosen customers?
#include <blockbloom/blockbloom.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <span>
#include <thread>
#include <unordered_set>
#include <vector>

namespace {

using Batch = std::vector<std::int64_t>;

struct OrderBatch {
  std::vector<std::int64_t> customer_ids;
  std::vector<std::uint8_t> validity;    // Arrow's bitmap: a clear bit is a NULL customer
  std::vector<std::uint32_t> selection;  // the rows that earlier predicates kept
};

blockbloom::Filter build_filter(std::span<const std::vector<Batch>> batches_by_worker,
                                std::uint64_t most_keys) {
  constexpr double rate = 0.01;
  blockbloom::Filter filter(blockbloom::plan(most_keys, rate, blockbloom::Prefer::speed,
                                             blockbloom::Rounding::power_of_two));

  std::vector<std::thread> workers;
  for (const std::vector<Batch>& batches : batches_by_worker) {
    workers.emplace_back([&filter, &batches] {
      for (const Batch& ids : batches) filter.insert_concurrently(ids);
    });
  }
  for (std::thread& worker : workers) worker.join();

  return filter.folded_to_rate(rate);
}

void prefilter(const blockbloom::FilterView& filter, OrderBatch& orders) {
  const auto ids = blockbloom::Keys(orders.customer_ids).with_validity(orders.validity.data());
  orders.selection.resize(filter.select(ids, orders.selection, orders.selection));
}

// ---- Made-up tables

constexpr std::uint32_t batch_rows = 1024;
constexpr std::int64_t all_customers = 4'000'000;

// One customer in 40, shared among four workers.
std::vector<std::vector<Batch>> chosen_customers() {
  std::vector<std::vector<Batch>> by_worker(4, std::vector<Batch>(1));
  for (std::int64_t id = 0; id < all_customers; id += 40) {
    std::vector<Batch>& batches = by_worker[static_cast<std::size_t>(id * 4 / all_customers)];
    if (batches.back().size() == batch_rows) batches.emplace_back();
    batches.back().push_back(id);
  }
  return by_worker;
}

// Every eighth customer is NULL, and an earlier predicate has dropped every third row.
OrderBatch orders_from(std::int64_t first_order) {
  OrderBatch orders{.customer_ids = {},
                    .validity = std::vector<std::uint8_t>(batch_rows / 8, 0x7F),
                    .selection = {}};
  for (std::uint32_t row = 0; row < batch_rows; ++row) {
    orders.customer_ids.push_back((first_order + row) * 7919 % all_customers);
    if (row % 3 != 0) orders.selection.push_back(row);
  }
  return orders;
}

std::ptrdiff_t join(const std::unordered_set<std::int64_t>& hash_table, const OrderBatch& orders) {
  return std::ranges::count_if(orders.selection, [&](std::uint32_t row) {
    return (orders.validity[row / 8] >> row % 8 & 1) != 0 &&
           hash_table.contains(orders.customer_ids[row]);
  });
}

}  // namespace

int main() {
  const auto customers = chosen_customers();
  std::unordered_set<std::int64_t> hash_table;
  for (const auto& batches : customers) {
    for (const Batch& ids : batches) hash_table.insert(ids.begin(), ids.end());
  }
  const blockbloom::Filter filter = build_filter(customers, all_customers);

  std::size_t rows = 0;
  std::size_t passed = 0;
  for (std::int64_t first_order = 0; first_order < 1'000'000; first_order += batch_rows) {
    OrderBatch orders = orders_from(first_order);
    rows += orders.selection.size();
    const auto matches = join(hash_table, orders);
    prefilter(filter, orders);
    passed += orders.selection.size();
    if (join(hash_table, orders) != matches) {
      std::cerr << "the pre-filter changed the join's result\n";
      return 1;
    }
  }
  std::cout << "A filter of " << filter.size_bytes() / 1024 << " KiB passed " << passed << " of "
            << rows << " rows, and lost no match.\n";
}
