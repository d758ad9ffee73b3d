#include <iostream>
#include <map>

#include "analysis/text.h"
#include "bench/cli/commands.h"

int main(int argc, char** argv) {
  using namespace graphbench;
  try {
    const std::map<std::string_view, int (*)(const cli::Arguments&)> commands = {
        {"compare", cli::compare_command}, {"ab", cli::ab_command},
        {"doctor", cli::doctor_command},   {"report", cli::report_command},
        {"history", cli::history_command}, {"fleet", cli::fleet_command}};
    const auto command = commands.find(argc > 1 ? argv[1] : "");
    if (command != commands.end()) return command->second({argv + 2, argv + argc});
    return cli::run_command({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "graphbench: " << printable(error.what()) << '\n';
    return cli::kExitUsage;
  }
}
