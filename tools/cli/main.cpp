#include <csignal>

#include "tools/cli/command_line.h"
#include "tools/cli/output.h"
#include "tools/cli/overwrite.h"

int main(int argc, char** argv) {
  namespace cli = blockbloom::cli;
  // A closed pipe and a limit on file size become failed writes, which the writer can explain.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const auto invocation = cli::parse_command_line(argc, argv);
    if (!invocation) return 0;
    cli::check_outputs(invocation->options);
    return static_cast<int>(invocation->run(invocation->options));
  } catch (...) {
    return static_cast<int>(cli::report_current_exception());
  }
}
