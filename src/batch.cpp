#include "src/batch.h"

#include "blockbloom/error.h"
#include "src/message.h"

namespace blockbloom {
namespace {

bool needs_no_conversion(const Keys& keys) {
  return keys.format() == Keys::Format::int64 || keys.format() == Keys::Format::hash;
}

simd::Words words_in_place(const Keys& keys, const Hasher& hasher) {
  return {KeyReader(keys).words(), keys.size(),
          keys.format() == Keys::Format::hash ? simd::Holds::hashes : simd::Holds::keys,
          hasher.integer_salt()};
}

// Out of line, to keep its stack frame out of the way of small batches of integers.
[[gnu::noinline]] std::size_t convert_and_run(simd::BatchKernel kernel, const simd::Table& table,
                                              const Keys& keys, const Hasher& hasher,
                                              std::uint8_t* bitmap) {
  const bool uncached = table.block_count * 64 > simd::max_cached_bytes;
  return skipping_nulls(keys, bitmap, [&](const Keys& present, std::uint8_t* bits) {
    return sum_over_chunks(present, chunk_rows, [&](const Keys& chunk, std::size_t first) {
      Scratch<std::uint64_t> room;
      return kernel(table, to_words(chunk, hasher, room.items.data(), uncached ? &table : nullptr),
                    bitmap_from(bits, first));
    });
  });
}

}  // namespace

void throw_too_short(const char* what, std::size_t size, std::size_t needed) {
  throw InvalidArgument(
      message("the ", what, " is too short: it has ", size, " elements and needs ", needed));
}

simd::Words to_words(const Keys& chunk, const Hasher& hasher, std::uint64_t* room,
                     const simd::Table* prefetch) {
  if (needs_no_conversion(chunk)) return words_in_place(chunk, hasher);
  const KeyReader reader(chunk);
  if (reader.holds_strings()) {
    Scratch<std::string_view> scratch;
    hash_strings(reader.read_strings(scratch), hasher.seed(), room, prefetch);
    return {room, chunk.size(), simd::Holds::hashes};
  }
  reader.read_integers(room);
  return {room, chunk.size(), simd::Holds::keys, hasher.integer_salt()};
}

std::size_t run_kernel(simd::BatchKernel kernel, const simd::Table& table, const Keys& keys,
                       const Hasher& hasher, std::uint8_t* bitmap) noexcept {
  if (needs_no_conversion(keys) && !KeyReader(keys).has_validity()) {
    return kernel(table, words_in_place(keys, hasher), bitmap);
  }
  return convert_and_run(kernel, table, keys, hasher, bitmap);
}

}  // namespace blockbloom
