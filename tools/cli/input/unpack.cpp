#include "tools/cli/input/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <new>
#include <optional>

#include "blockbloom/file.h"
#include "tools/cli/input/input_error.h"
#include "tools/cli/input/unicode.h"

namespace blockbloom::cli {
namespace {

using namespace std::string_view_literals;

// A .tar.gz in a .zip is three deep. An archive can be made to hold itself.
constexpr int max_depth = 4;
constexpr std::size_t tar_magic_offset = 257;
constexpr std::string_view tar_magic_posix = "ustar\0"sv;
constexpr std::string_view tar_magic_gnu = "ustar  \0"sv;

[[noreturn]] void damaged(const std::string& name, const char* detail) {
  throw InputError(name, std::string("the compressed data is damaged or cut off (") +
                             (detail != nullptr ? detail : "no detail") + ")");
}

// libarchive (3.6) does not check gzip's CRC, and would pass damaged rows as good ones.
class GzipStream final : public Stream {
 public:
  explicit GzipStream(Stream& packed) : Stream(packed.name()), packed_(packed) {
    constexpr int gzip_wrapper = 16;
    if (inflateInit2(&zlib_, gzip_wrapper + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~GzipStream() override { inflateEnd(&zlib_); }

 private:
  std::size_t fetch(std::span<char> out) override {
    zlib_.next_out = reinterpret_cast<Bytef*>(out.data());
    zlib_.avail_out = static_cast<uInt>(out.size());
    while (true) {
      // Members may follow each other, and tape blocking pads them with zeros.
      while (zlib_.total_in == 0 && packed_.ahead().starts_with('\0')) packed_.skip(1);
      const std::string_view in = packed_.ahead();
      zlib_.next_in = reinterpret_cast<const Bytef*>(in.data());
      zlib_.avail_in = static_cast<uInt>(in.size());
      const int status = inflate(&zlib_, Z_NO_FLUSH);
      packed_.skip(in.size() - zlib_.avail_in);
      if (status == Z_STREAM_END) {
        inflateReset(&zlib_);
      } else if (status != Z_OK && status != Z_BUF_ERROR) {
        damaged(name(), zlib_.msg);
      }
      if (zlib_.avail_out < out.size()) return out.size() - zlib_.avail_out;
      if (packed_.ahead().empty() && !packed_.look_further()) {
        if (zlib_.total_in != 0) damaged(name(), "it ends early");
        return 0;
      }
    }
  }

  Stream& packed_;
  z_stream zlib_{};
};

enum class Packing : std::uint8_t { none, gzip, compressed, zip, tar };

// A zip ends with a record of 22 bytes and a comment.
constexpr std::size_t zip_trailer_bytes = 22;
constexpr std::size_t max_zip_trailer_bytes = zip_trailer_bytes + UINT16_MAX;

bool zip_trailer_counts(std::string_view tail, std::uint64_t entries) {
  const std::size_t at = tail.rfind("PK\5\6", tail.size() - zip_trailer_bytes);
  if (tail.size() < zip_trailer_bytes || at == std::string_view::npos) return false;
  const unsigned count =
      static_cast<std::uint8_t>(tail[at + 10]) + 256U * static_cast<std::uint8_t>(tail[at + 11]);
  // The greatest count stands for one that is kept in a Zip64 record.
  return count == entries || count == UINT16_MAX;
}

// libarchive, reading from a Stream. Compressed data is an archive of one file.
class Archive {
 public:
  Archive(Stream& packed, Packing packing) : packed_(packed), packing_(packing) {
    if (!archive_) throw std::bad_alloc();
    if (packing == Packing::compressed) {
      archive_read_support_filter_bzip2(archive_.get());
      archive_read_support_filter_xz(archive_.get());
      archive_read_support_filter_zstd(archive_.get());
      archive_read_support_format_raw(archive_.get());
      archive_read_support_format_empty(archive_.get());
    } else {
      archive_read_support_format_zip_streamable(archive_.get());
      archive_read_support_format_tar(archive_.get());
    }
    if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) fail();
    if (packing == Packing::compressed &&
        archive_filter_code(archive_.get(), 0) == ARCHIVE_FILTER_NONE) {
      damaged(packed_.name(), "its header is not whole");
    }
  }

  // Moves to the next regular file, and returns its path.
  std::optional<std::string> next_file() {
    while (true) {
      archive_entry* entry = nullptr;
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF) {
        check_end();
        return std::nullopt;
      }
      ++entries_;
      // The warning is for a path that the locale cannot spell.
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
      if (archive_entry_is_encrypted(entry) != 0) {
        throw InputError(packed_.name(), "it is encrypted: unpack it first");
      }
      const char* path = archive_entry_pathname(entry);
      if (archive_entry_filetype(entry) == AE_IFREG) return path != nullptr ? path : "?";
    }
  }

  std::size_t read(std::span<char> out) {
    const la_ssize_t count = archive_read_data(archive_.get(), out.data(), out.size());
    if (count < 0) fail();
    return static_cast<std::size_t>(count);
  }

 private:
  // The next packed bytes, which last until the next call. Empty at the end.
  std::string_view take() {
    if (packed_.ahead().empty()) packed_.look_further();
    const std::string_view bytes = packed_.ahead();
    packed_.skip(bytes.size());
    bytes_taken_ += std::ssize(bytes);
    if (tail_.size() > 2 * max_zip_trailer_bytes)
      tail_.erase(0, tail_.size() - max_zip_trailer_bytes);
    tail_ += bytes;
    return bytes;
  }

  // libarchive stops without complaint at a damaged header of a later bzip2 stream, and steps over
  // that of a zip member. Reading on also reaches the checksum of any compression around a tar.
  void check_end() {
    while (!take().empty()) {
    }
    if (packing_ == Packing::compressed &&
        archive_filter_bytes(archive_.get(), -1) != bytes_taken_) {
      damaged(packed_.name(), "other bytes follow it");
    }
    if (packing_ == Packing::zip && !zip_trailer_counts(tail_, entries_)) {
      damaged(packed_.name(), "its directory does not list the files that were found");
    }
  }

  static la_ssize_t supply(archive* /*archive*/, void* context, const void** bytes) {
    auto& self = *static_cast<Archive*>(context);
    try {
      const std::string_view taken = self.take();
      *bytes = taken.data();
      return std::ssize(taken);
    } catch (...) {
      self.read_error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  [[noreturn]] void fail() const {
    if (read_error_) std::rethrow_exception(read_error_);
    damaged(packed_.name(), archive_error_string(archive_.get()));
  }

  Stream& packed_;
  Packing packing_;
  std::uint64_t entries_ = 0;
  la_int64_t bytes_taken_ = 0;
  std::string tail_;
  std::exception_ptr read_error_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
};

class ArchivedFile final : public Stream {
 public:
  ArchivedFile(Archive& archive, std::string name) : Stream(std::move(name)), archive_(archive) {}

 private:
  std::size_t fetch(std::span<char> out) override { return archive_.read(out); }

  Archive& archive_;
};

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

constexpr std::string_view office_document =
    "it is a workbook or other office document, not a list: save it as CSV";

void refuse_known_binary(const Stream& stream) {
  const std::string_view start = stream.ahead();
  if (has_magic(std::as_bytes(std::span(start)))) {
    throw InputError(stream.name(),
                     "it is a blockbloom filter, not a list: look rows up in it with probe, or "
                     "check the order of the arguments");
  }
  if (start.starts_with("\xD0\xCF\x11\xE0")) throw InputError(stream.name(), office_document);
  if (starts_with_any(start, {"PAR1\x15", "SQLite format 3\0"sv, "%PDF-1.", "%PDF-2."})) {
    throw InputError(stream.name(), "it is a Parquet, SQLite or PDF file: export it as CSV");
  }
  if (starts_with_any(start, {"7z\xBC\xAF", "Rar!\x1A", "\x04\x22\x4D\x18", "\x1F\x9D"})) {
    throw InputError(stream.name(), "it is a 7z, RAR, LZ4 or .Z file: unpack it first");
  }
}

Packing packing_of(std::string_view start) {
  const auto from = [&](std::size_t at) { return start.substr(std::min(at, start.size())); };
  if (start.starts_with("\x1F\x8B")) return Packing::gzip;
  // Text can start with "BZh" too. pzstd starts with a skippable frame.
  if (starts_with_any(start, {"\x28\xB5\x2F\xFD", "\x50\x2A\x4D\x18", "\xFD\x37zXZ"}) ||
      (start.starts_with("BZh") && starts_with_any(from(4), {"1AY&SY", "\x17\x72\x45\x38"}))) {
    return Packing::compressed;
  }
  if (starts_with_any(start, {"PK\3\4", "PK\5\6"})) return Packing::zip;
  if (starts_with_any(from(tar_magic_offset), {tar_magic_posix, tar_magic_gnu}))
    return Packing::tar;
  return Packing::none;
}

// What macOS adds to the archives that it makes.
bool is_finder_litter(std::string_view path) {
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return file.starts_with("._") || file == ".DS_Store";
}

void unpack(Stream& stream, const std::function<void(Stream&)>& visit, int depth) {
  // No magic number comes after a line end, so a slow pipe is not kept waiting here.
  while (stream.ahead().size() < tar_magic_offset + tar_magic_gnu.size() &&
         stream.ahead().find('\n') == std::string_view::npos && stream.look_further()) {
  }
  refuse_known_binary(stream);
  const Packing packing = packing_of(stream.ahead());
  if (packing == Packing::none) return visit(stream);
  if (depth == max_depth)
    throw InputError(stream.name(), "it has too many archives within archives");
  if (packing == Packing::gzip) {
    GzipStream unpacked(stream);
    return unpack(unpacked, visit, depth + 1);
  }

  Archive archive(stream, packing);
  while (const std::optional<std::string> path = archive.next_file()) {
    if (is_finder_litter(*path)) continue;
    if (starts_with_any(*path, {"[Content_Types].xml", "_rels/", "docProps/", "xl/", "mimetype",
                                "META-INF/", "Index/Document.iwa"})) {
      throw InputError(stream.name(), office_document);
    }
    ArchivedFile file(archive, packing != Packing::compressed
                                   ? stream.name() + ':' + printable(*path)
                                   : stream.name());
    unpack(file, visit, depth + 1);
  }
}

}  // namespace

void for_each_unpacked(Stream& stream, const std::function<void(Stream&)>& visit) {
  unpack(stream, visit, 0);
}

}  // namespace blockbloom::cli
