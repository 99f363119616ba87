// Parquet's split-block Bloom filter, bit for bit as the Parquet specification has it, for reading
// and writing the filters in Parquet files. For filters of your own, Filter is smaller and faster.
//
// Parquet hashes a value's stored bytes, and its filter does not record their type. So PASS VALUES
// IN THE COLUMN'S PHYSICAL TYPE: an int asked of an INT64 column is a false negative.
//
//   INT32                 integers of up to 32 bits
//   INT64                 64-bit integers
//   FLOAT, DOUBLE         float, double; by their bits, so ask for both 0.0 and -0.0, and do not
//                         use the filter to rule out NaN
//   BYTE_ARRAY            strings
//   FIXED_LEN_BYTE_ARRAY  strings, or Keys::fixed_width_strings
//   INT96                 strings of 12 bytes
//
// A Hash given to this class is the value's XXH64, as hash() gives it, and never a Hasher's.
// Any number of threads may probe; a write needs the filter to itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

#include "blockbloom/batch_prober.h"
#include "blockbloom/detail/buffer.h"
#include "blockbloom/keys.h"

namespace blockbloom {

class ParquetFilter final : public BatchProber {
 public:
  // The header holds the size in a signed 32-bit field. Some readers stop at 128 MiB.
  static constexpr std::size_t max_bytes = 0x7FFFFFE0;

  // An empty filter. Throws InvalidArgument unless `bitset_bytes` is a multiple of 32 from 32 to
  // max_bytes. Arrow reads only powers of two.
  explicit ParquetFilter(std::size_t bitset_bytes, std::pmr::memory_resource* resource = nullptr);

  // The smallest power of two of bytes that holds `keys` distinct values at `rate`, by the exact
  // model. Throws InvalidArgument if the rate is not from min_rate to below 1, or if none does.
  [[nodiscard]] static std::size_t bytes_for(std::uint64_t keys, double rate);

  // Copies a filter from the bytes at a column chunk's bloom_filter_offset: a Thrift header, then
  // the bitset. More bytes may follow. Throws FormatError. Parquet has no checksum here.
  [[nodiscard]] static ParquetFilter parse(std::span<const std::byte> bytes,
                                           std::pmr::memory_resource* resource = nullptr);

  // The header and bitset, as parse() reads them.
  [[nodiscard]] std::vector<std::byte> serialize() const;

  template <Key T>
  [[nodiscard]] static Hash hash(const T& value) noexcept {
    if constexpr (std::same_as<T, Hash>) {
      return value;
    } else if constexpr (StringKey<T>) {
      return hash_bytes(value);
    } else if constexpr (sizeof(T) < 4) {
      return hash(std::int32_t{value});
    } else {
      return hash_bytes({reinterpret_cast<const char*>(&value), sizeof(T)});
    }
  }

  template <Key T>
  void insert(const T& value) noexcept {
    insert_hash(hash(value));
  }
  void insert(const Keys& values) noexcept;

  template <Key T>
  [[nodiscard]] bool may_contain(const T& value) const noexcept {
    return may_contain_hash(hash(value));
  }
  using BatchProber::may_contain;

  // The false-positive rate to expect with `load` distinct values.
  [[nodiscard]] double rate_at(std::uint64_t load) const;

  // The bitset, without the header.
  [[nodiscard]] std::span<const std::byte> bytes() const noexcept { return bitset_.span(); }
  [[nodiscard]] std::size_t size_bytes() const noexcept { return bitset_.size(); }

 private:
  static Hash hash_bytes(std::string_view bytes) noexcept;
  void insert_hash(Hash hash) noexcept;
  [[nodiscard]] bool may_contain_hash(Hash hash) const noexcept;
  std::size_t probe(const Keys& values, std::uint8_t* bitmap) const override;

  detail::Buffer bitset_;
};

}  // namespace blockbloom
