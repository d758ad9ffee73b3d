#include <csignal>
#include <iostream>

#include "bench/cli/run_command.h"
#include "support/credentials.h"
#include "support/display.h"
#include "support/errors.h"

int main(int argc, char** argv) {
  using namespace graphbench;
  try {
    // With SIGXFSZ ignored, a write past the limit on file size fails and is reported like any
    // other error.
    if (std::signal(SIGXFSZ, SIG_IGN) == SIG_ERR) check_system(-1, "signal");
    const auto parser = cli::make_parser("graphbench",
                                         "Measures CUDA start-up, graphs and conditional loops, "
                                         "with profilers attached and detached.");
    for (const auto& [name, entry] : cli::Subcommand::all()) {
      const auto& [description, body] = entry;
      if (argc > 1 && name == argv[1])
        return body(*cli::make_parser("graphbench " + name, description), {argv + 2, argv + argc});
      // The subcommand is added only so that the help lists it. If it were enabled, the suite's
      // flags before its name would be accepted and ignored.
      parser->add_subcommand(name, description)
          ->disabled()
          ->group("Other commands, each with its own --help");
    }
    return cli::run_command(*parser, {argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "graphbench: " << printable(Credentials().masked(error.what())) << '\n';
    const auto* interrupted = dynamic_cast<const Interrupted*>(&error);
    return interrupted != nullptr ? cli::kExitSignalBase + interrupted->signal : cli::kExitUsage;
  }
}
