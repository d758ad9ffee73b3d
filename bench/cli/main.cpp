#include <iostream>

#include "analysis/text.h"
#include "bench/cli/commands.h"

int main(int argc, char** argv) {
  using namespace graphbench;
  try {
    return cli::run_command({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "graphbench: " << printable(error.what()) << '\n';
    return cli::kExitUsage;
  }
}
