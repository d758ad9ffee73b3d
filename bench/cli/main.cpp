#include <iostream>

#include "analysis/text.h"
#include "bench/cli/commands.h"

int main(int argc, char** argv) {
  using namespace graphbench;
  try {
    const std::string_view command = argc > 1 ? argv[1] : "";
    if (command == "compare") return cli::compare_command({argv + 2, argv + argc});
    if (command == "ab") return cli::ab_command({argv + 2, argv + argc});
    if (command == "doctor") return cli::doctor_command({argv + 2, argv + argc});
    return cli::run_command({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "graphbench: " << printable(error.what()) << '\n';
    return cli::kExitUsage;
  }
}
