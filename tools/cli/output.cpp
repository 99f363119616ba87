#include "tools/cli/output.h"

#include <unistd.h>

#include <cerrno>
#include <new>
#include <system_error>

namespace blockbloom::cli {
namespace {

constexpr std::string_view standard_output = "standard output";

bool try_write(std::FILE* file, std::string_view bytes) {
  return bytes.empty() || (std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
                           std::fflush(file) == 0);
}

}  // namespace

void fail_with_errno(std::string_view name, std::string_view action) {
  const int reason = errno;
  throw IoError(
      fmt::format("{}: cannot {}: {}", name, action, std::generic_category().message(reason)));
}

void write_to(std::FILE* file, std::string_view name, std::string_view bytes) {
  if (!try_write(file, bytes)) fail_with_errno(name, "write");
}

void print(std::string_view bytes) {
  if (try_write(stdout, bytes)) return;
  if (errno == EPIPE) throw OutputClosed();
  fail_with_errno(standard_output, "write");
}

void sync_printed() {
  // Pipes, terminals and devices give EINVAL: they have nothing to sync.
  if (fsync(STDOUT_FILENO) != 0 && errno != EINVAL) fail_with_errno(standard_output, "write");
}

void note(std::string_view message) {
  // It allocates nothing, so that it can report a lack of memory.
  std::fprintf(stderr, "blockbloom: %.*s\n", static_cast<int>(message.size()), message.data());
}

ExitStatus report_current_exception() {
  try {
    throw;
  } catch (const OutputClosed&) {
    return ExitStatus::success;
  } catch (const FormatError& error) {
    note(std::string(error.what()) + "; restore it from a copy, or build it again");
  } catch (const std::bad_alloc&) {
    note("out of memory");
  } catch (const std::exception& error) {
    note(error.what());
  }
  return ExitStatus::error;
}

}  // namespace blockbloom::cli
