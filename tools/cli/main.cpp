#include <sys/resource.h>

#include <csignal>

#include "tools/cli/command_line.h"
#include "tools/cli/output.h"
#include "tools/cli/overwrite.h"

namespace {

// merge keeps every exact file open, and can be given more than the usual soft limit of 1,024.
void allow_many_open_files() {
  struct rlimit limit {};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

int main(int argc, char** argv) {
  namespace cli = blockbloom::cli;
  // A closed pipe and a limit on file size become failed writes, which the writer can explain.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  allow_many_open_files();
  try {
    cli::reserve_standard_descriptors();
    const auto invocation = cli::parse_command_line(argc, argv);
    if (!invocation) return 0;
    cli::check_outputs(invocation->options);
    return static_cast<int>(invocation->run(invocation->options));
  } catch (...) {
    return static_cast<int>(cli::report_current_exception());
  }
}
