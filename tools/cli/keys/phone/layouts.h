// A list spells its numbers in few ways, such as +0 (000) 000-0000. Once the full rules have read
// one cell of a layout, the digits of the others are picked from the same places.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tools/cli/keys/chunk.h"
#include "tools/cli/keys/digit_rules.h"
#include "tools/cli/keys/phone/spelling.h"

namespace blockbloom::cli::phone {

inline constexpr std::size_t max_layout_bytes = 2 * chunk_size;

// A padded cell of up to max_layout_bytes, taken apart.
struct SplitCell {
  explicit SplitCell(std::string_view cell) : size(cell.size()) {
    for (std::size_t i = 0; i < outline.size(); ++i) {
      const Chunk text = load(cell.data() + i * chunk_size) & inside(size, i * chunk_size);
      const Chunk digits = text & within(text, '0', '9') & 0x0F;
      store(&values[i * chunk_size], digits);
      outline[i] = text ^ digits;
    }
  }

  // The cell with a 0 for every digit.
  std::array<Chunk, 2> outline{};
  // The value of each digit, and zero elsewhere.
  std::array<std::uint8_t, max_layout_bytes + 1> values{};
  std::size_t size;
};

struct alignas(64) Layout {
  // Four digits from place 4 * group on.
  [[nodiscard]] std::uint64_t group(const SplitCell& cell, std::size_t group) const {
    const auto digit = [&](std::size_t i) -> std::uint64_t {
      return cell.values[places[4 * group + i]];
    };
    return (digit(0) * 10 + digit(1)) * 100 + digit(2) * 10 + digit(3);
  }

  // Which of `places` is that of the number's digit at `index`.
  [[nodiscard]] std::size_t slot_of_digit(std::size_t index) const {
    return index < DigitRules::head_digits ? index : index + places.size() - digits;
  }

  std::array<Chunk, 2> outline{};
  // Where the digits lie: the head, then the place of a zero for each one lacking, then the rest.
  std::array<std::uint8_t, DigitRules::max_digits> places{};
  // The place value of the head.
  std::uint64_t head_scale = 0;
  // Zero in an empty slot.
  std::uint8_t size = 0;
  std::uint8_t digits = 0;
  // The place of a digit that must be zero.
  std::uint8_t zero_place = 0;
  bool plus = false;
};

class Layouts {
 public:
  [[nodiscard]] const Layout* find(const SplitCell& cell) const {
    const Layout& layout = slots_[slot_for(cell)];
    return layout.size != 0 && cell.values[layout.zero_place] == 0 ? &layout : nullptr;
  }

  // Remembers the layout of a padded cell, if it has one.
  void learn(std::string_view cell, const Spelling& spelling);

 private:
  // The world's usual spellings come to about 600 layouts.
  static constexpr unsigned slot_bits = 12;

  // The slot with this outline, or else an empty one.
  [[nodiscard]] std::size_t slot_for(const SplitCell& cell) const {
    const auto front = std::bit_cast<ChunkHalves>(cell.outline[0]);
    const auto back = std::bit_cast<ChunkHalves>(cell.outline[1]);
    const auto mixed = front + (back << 3) + (back >> 29);
    std::size_t slot =
        (mixed[0] * 0x9E3779B97F4A7C15 + mixed[1] * 0xC2B2AE3D27D4EB4F) >> (64 - slot_bits);
    for (;; slot = (slot + 1) & low_bits(slot_bits)) {
      const Layout& layout = slots_[slot];
      const Chunk differences =
          (layout.outline[0] ^ cell.outline[0]) | (layout.outline[1] ^ cell.outline[1]);
      if ((layout.size == cell.size && !any(differences)) || layout.size == 0) return slot;
    }
  }

  std::vector<Layout> slots_ = std::vector<Layout>(std::size_t{1} << slot_bits);
  std::size_t used_ = 0;
};

}  // namespace blockbloom::cli::phone
