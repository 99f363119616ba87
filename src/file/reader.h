// Reads a stored filter's pieces, each verified against the checksums that it had when opened.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "blockbloom/detail/buffer.h"
#include "src/file/header.h"
#include "src/os/file.h"

namespace blockbloom::detail {

// Any number of threads may use one at once.
class Reader {
 public:
  // For a file that may change at any time. All its checksums are copied before any piece is read:
  // another file can have the very same header, and then its pieces would pass with its own.
  explicit Reader(const std::filesystem::path& path);
  // For bytes that stay as they are while this lives.
  explicit Reader(std::span<const std::byte> bytes, std::string name = Source::unnamed);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  [[nodiscard]] const Header& header() const noexcept { return header_; }
  [[nodiscard]] const OpenFile& file() const noexcept { return file_; }
  // Empty for a file that may change.
  [[nodiscard]] std::span<const std::byte> stable_bytes() const noexcept { return source_.bytes(); }

  [[nodiscard]] const std::byte* checksum_of(const Section& section, std::uint64_t number) const;

  // Throws FormatError unless these are the piece's bytes, or IoError if the file has changed.
  void check(const Section& section, std::uint64_t number, std::span<const std::byte> piece) const;

  // Fills `into` with whole pieces, from number `first` on, and checks the copies.
  void read(const Section& section, std::uint64_t first, std::span<std::byte> into) const;
  // The same for a whole section. Each piece is checked while it is still in the cache.
  void read_all(const Section& section, std::span<std::byte> into, Threads threads) const;

  // Checks every piece of a section, and keeps none. Each is shown to visit(number, bytes), if
  // that is given, on any of the threads.
  using Visit = std::function<void(std::uint64_t, std::span<const std::byte>)>;
  void verify(const Section& section, Threads threads, const Visit& visit = {}) const;

  // Gives the file's descriptor back. Only check() works afterwards.
  void close() noexcept { file_.fd = Descriptor(); }

 private:
  OpenFile file_;  // not open for stable bytes
  FileVersion version_;
  Source source_;
  Header header_;
  Buffer copied_checksums_;
  std::span<const std::byte> checksums_;  // of every section: the end of the file
};

}  // namespace blockbloom::detail
