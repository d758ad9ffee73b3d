#include <csignal>
#include <iostream>

#include "bench/cli/run_command.h"
#include "support/credentials.h"
#include "support/display.h"
#include "support/errors.h"

int main(int argc, char** argv) {
  using namespace graphbench;
  try {
    // A write past the limit on file size then fails, and is reported like any other.
    if (std::signal(SIGXFSZ, SIG_IGN) == SIG_ERR) check_system(-1, "signal");
    const auto parser = cli::make_parser("graphbench",
                                         "Measures CUDA start-up, graphs and conditional loops, "
                                         "with profilers attached and detached.");
    for (const auto& [name, entry] : cli::Subcommand::all()) {
      const auto& [description, body] = entry;
      if (argc > 1 && name == argv[1])
        return body(*cli::make_parser("graphbench " + name, description), {argv + 2, argv + argc});
      // Only listed in the help. Parsed as a subcommand, it would take the suite's flags before its
      // name and ignore them.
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
