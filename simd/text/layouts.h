// Ways of spelling a number, such as +0 (000) 000-0000, in the form that pick_digits reads.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace blockbloom::simd::text {

// A cell fits if it has the size, and each byte is at most `range` above `low`. That difference is
// the value of a digit, in any script.
struct alignas(64) Layout {
  static constexpr std::size_t part_bytes = 16;
  static constexpr std::size_t max_bytes = 4 * part_bytes;
  static constexpr std::uint8_t no_pick = 0x80;

  struct Part {
    std::array<std::uint8_t, part_bytes> low;
    std::array<std::uint8_t, part_bytes> range;
    // For each of 16 digits, the number's last at the end: its byte in this part, or no_pick.
    std::array<std::uint8_t, part_bytes> picks;
  };

  // The index of another layout in the same bucket, or 0.
  std::uint16_t next;
  std::uint8_t size;
  std::uint8_t digits;
  bool plus;
  alignas(part_bytes) std::array<Part, max_bytes / part_bytes> parts;
};

struct LayoutTable {
  static constexpr unsigned bucket_bits = 13;
  // Only this many of a cell's first bytes choose its bucket.
  static constexpr std::size_t hashed_bytes = 32;

  // The masks have a bit for each hashed byte, and may run on past the cell. Without the spaces,
  // countries that group digits alike share buckets, and a mixed list takes twice the time.
  static constexpr std::size_t bucket(std::uint64_t digits, std::uint64_t spaces,
                                      std::size_t size) {
    // The shift drops the bits past the cell, and the lowest bit then stands for the size.
    const std::uint64_t outline = (4 * spaces + 2 * digits + 1) << (~size & 63);
    return (outline ^ outline >> 32) * 0x9E3779B97F4A7C15 >> (64 - bucket_bits);
  }

  static constexpr std::size_t bucket(std::string_view cell) {
    std::uint64_t digits = 0;
    std::uint64_t spaces = 0;
    for (std::size_t i = 0; i < cell.size() && i < hashed_bytes; ++i) {
      digits |= std::uint64_t{cell[i] >= '0' && cell[i] <= '9'} << i;
      spaces |= std::uint64_t{cell[i] == ' '} << i;
    }
    return bucket(digits, spaces, cell.size());
  }

  // The index of each bucket's first layout, or 0.
  std::array<std::uint16_t, std::size_t{1} << bucket_bits> buckets{};
  // The first stands for none, and has no digits.
  std::vector<Layout> layouts{Layout{}};
};

}  // namespace blockbloom::simd::text
