// The steps that the batch loop runs, and their single-key forms.

HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::HWY_NAMESPACE {

template <class L>
struct BlockStep {
  using Layout = L;
  static constexpr std::size_t bytes_a_block = Layout::block_bytes;
  // From DRAM, 2 groups is 12% slower, and 16 is 35% slower: by then a block's page has left the
  // first-level TLB again.
  static constexpr std::size_t prefetch_lead = 4;

  static HWY_INLINE void prefetch(const Table& table, std::size_t offset) {
    prefetch_line(table.blocks + offset);
  }
  static HWY_INLINE unsigned bits(unsigned found) { return found; }
};

template <class Layout>
struct Probe : BlockStep<Layout> {
  static constexpr bool answers = true;

  static HWY_INLINE auto apply(const Table& table, const Group<Layout>& group, std::size_t) {
    return probe_group(table.blocks, group);
  }
  template <class Found>
  static HWY_INLINE unsigned bits(const Found& found) {
    return found.bits();
  }
};

template <class Layout>
struct Insert : BlockStep<Layout> {
  static constexpr bool answers = false;

  static HWY_INLINE unsigned apply(const Table& table, const Group<Layout>& group, std::size_t) {
    BLOCKBLOOM_UNROLL_KEYS
    for (std::size_t key = 0; key < group_keys; ++key) {
      Block<Layout>::insert(table.blocks + group.offsets[key], group.positions(key));
    }
    return 0;
  }
};

// A branch on whose key it is would be a coin toss, so other threads' keys read one spare block and
// write another. Sorting them out beforehand leaves memory idle meanwhile.
template <class Layout>
struct InsertOwned : Insert<Layout> {
  static constexpr std::size_t prefetch_lead = 8;

  // All ones for another thread's block.
  static HWY_INLINE std::uintptr_t foreign(const Table& table, std::size_t offset) {
    return 0 - std::uintptr_t{offset - table.first_owned_byte >= table.owned_bytes};
  }
  static HWY_INLINE std::byte* source(const Table& table, std::size_t offset) {
    const auto block = reinterpret_cast<std::uintptr_t>(table.blocks + offset);
    const auto spare = reinterpret_cast<std::uintptr_t>(table.spare);
    return reinterpret_cast<std::byte*>(block ^ ((block ^ spare) & foreign(table, offset)));
  }

  static HWY_INLINE void prefetch(const Table& table, std::size_t offset) {
    prefetch_line(source(table, offset));
  }

  static HWY_INLINE unsigned apply(const Table& table, const Group<Layout>& group, std::size_t) {
    BLOCKBLOOM_UNROLL_KEYS
    for (std::size_t key = 0; key < group_keys; ++key) {
      const std::size_t offset = group.offsets[key];
      std::byte* from = source(table, offset);
      Block<Layout>::insert(from, group.positions(key),
                            from + (foreign(table, offset) & Layout::block_bytes));
    }
    return 0;
  }
};

template <class Layout>
struct TestAndInsert : BlockStep<Layout> {
  static constexpr bool answers = true;

  static HWY_INLINE unsigned apply(const Table& table, const Group<Layout>& group,
                                   std::size_t count) {
    unsigned found = 0;
    BLOCKBLOOM_UNROLL_KEYS
    for (std::size_t key = 0; key < count; ++key) {
      std::byte* block = table.blocks + group.offsets[key];
      found |= unsigned{Block<Layout>::contains(block, group.positions(key))} << key;
      Block<Layout>::insert(block, group.positions(key));
    }
    return found;
  }
};

// Counting down answers whether the key was there; one that was not changes nothing.
template <class Layout, bool Up>
struct Count : BlockStep<Layout> {
  static constexpr bool answers = !Up;
  static constexpr std::size_t bytes_a_block = Layout::block_bytes * (1 + counter_planes);

  static HWY_INLINE void prefetch(const Table& table, std::size_t offset) {
    prefetch_line(table.blocks + offset);
    BLOCKBLOOM_UNROLL
    for (std::size_t i = 0; i < counter_planes; ++i) {
      prefetch_line(table.counters + offset * counter_planes + i * Layout::block_bytes);
    }
  }

  static HWY_INLINE unsigned apply(const Table& table, const Group<Layout>& group,
                                   std::size_t count) {
    unsigned counted = 0;
    BLOCKBLOOM_NO_UNROLL
    for (std::size_t key = 0; key < count; ++key) {
      const std::size_t offset = group.offsets[key];
      if (Up || Block<Layout>::contains(table.blocks + offset, group.positions(key))) {
        Block<Layout>::template count<Up>(
            table.blocks + offset, table.counters + offset * counter_planes, group.positions(key));
        counted |= 1U << key;
      }
    }
    return counted;
  }
};

template <class Layout>
bool probe_one(const detail::Blocks& blocks, std::uint64_t hash) noexcept {
  std::uint64_t positions[Layout::position_words];
  Layout::store_positions(hash, positions);
  return Block<Layout>::contains(
      blocks.data + Layout::block(hash, blocks.count) * Layout::block_bytes, positions);
}

template <class Layout>
void insert_one(const detail::Blocks& blocks, std::uint64_t hash) noexcept {
  std::uint64_t positions[Layout::position_words];
  Layout::store_positions(hash, positions);
  Block<Layout>::insert(blocks.data + Layout::block(hash, blocks.count) * Layout::block_bytes,
                        positions);
}

}  // namespace blockbloom::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
