#pragma once

#include <string>
#include <vector>

namespace graphbench::cli {

// The exit statuses of every command; docs/usage.md has the table.
inline constexpr int kExitGood = 0;
inline constexpr int kExitFailed = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitCannotJudge = 3;
inline constexpr int kExitNoGpu = 4;
inline constexpr int kExitSignalBase = 128;

using Arguments = std::vector<std::string>;

// Each takes the arguments after its name, and returns the exit status or throws UsageError.
int run_command(const Arguments& arguments);
int compare_command(const Arguments& arguments);
int ab_command(const Arguments& arguments);
int doctor_command(const Arguments& arguments);
int report_command(const Arguments& arguments);
int history_command(const Arguments& arguments);
int fleet_command(const Arguments& arguments);

}  // namespace graphbench::cli
