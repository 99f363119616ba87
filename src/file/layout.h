// Where the parts of a file lie, and how they are checked. docs/format.md is the specification.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "blockbloom/file.h"

namespace blockbloom::detail {

// Small enough to be checked while it is still in L2 from being read.
inline constexpr std::size_t chunk_bytes = std::size_t{256} << 10;
// A hit costs the check of one page, and a page costs 16 bytes or more beside it.
inline constexpr std::size_t page_bytes = 1024;
inline constexpr std::size_t checksum_bytes = 8;

constexpr std::uint64_t pieces_in(std::uint64_t size, std::uint64_t piece) {
  return (size + piece - 1) / piece;
}

constexpr std::size_t entry_bytes(IndexKeys keys) { return keys == IndexKeys::numbers ? 8 : 16; }

// A file's bytes can lie at any alignment.
template <class T>
T read_as(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// A run of bytes with one checksum for each piece.
struct Section {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint64_t piece_bytes = chunk_bytes;
  std::uint64_t checksums_offset = 0;

  [[nodiscard]] std::uint64_t pieces() const { return pieces_in(size, piece_bytes); }
  [[nodiscard]] std::uint64_t offset_of(std::uint64_t number) const {
    return offset + number * piece_bytes;
  }
  [[nodiscard]] std::uint64_t size_of(std::uint64_t number) const {
    return std::min(piece_bytes, size - number * piece_bytes);
  }

  [[nodiscard]] std::span<const std::byte> in(std::span<const std::byte> file) const {
    return file.subspan(offset, size);
  }

  // Of this section's bytes, wherever they now lie.
  template <class Byte>
  [[nodiscard]] std::span<Byte> piece(std::span<Byte> bytes, std::uint64_t number) const {
    return bytes.subspan(number * piece_bytes, size_of(number));
  }
};

struct FileLayout {
  // The counts must be in range.
  explicit FileLayout(const FileInfo& info, std::uint64_t header_bytes);

  Section pages;  // empty but in an exact file
  // In file order: the bits of each filter or stage, then counters or the index's directory.
  std::vector<Section> arrays;
  std::uint64_t file_bytes;
};

// Calls visit(number, worker) for each piece. A thread takes a huge page of them at a time.
void for_each_piece(const Section& section, Threads threads,
                    const std::function<void(std::uint64_t, unsigned)>& visit);

// The checksums of one file's pieces. Each depends on the header and on the piece's place, so that
// a piece is not valid elsewhere.
struct Checksums {
  std::string file_name;  // for messages
  std::uint64_t of_header;

  [[nodiscard]] std::uint64_t of(const Section& section, std::uint64_t number,
                                 std::span<const std::byte> piece) const;
};

// Throws FormatError: "NAME: PROBLEM".
[[noreturn]] void throw_format_error(const std::string& name, std::string_view problem);

}  // namespace blockbloom::detail
