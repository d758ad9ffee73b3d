#pragma once

#include <CLI/CLI.hpp>
#include <memory>

namespace graphbench::cli {

// The exit statuses of every command; docs/usage.md has the table.
inline constexpr int kExitGood = 0;
inline constexpr int kExitFailed = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitCannotJudge = 3;
inline constexpr int kExitNoGpu = 4;
inline constexpr int kExitSignalBase = 128;

using Arguments = std::vector<std::string>;

/// Define one at namespace scope to add `graphbench NAME`.
struct Subcommand {
  /// Adds its flags to the parser and parses the arguments after its name. Returns the exit status,
  /// or throws UsageError.
  using Body = int (*)(CLI::App& parser, const Arguments& arguments);

  Subcommand(const char* name, const char* description, Body body);
  /// Every subcommand's description and body, keyed by its name.
  static std::map<std::string, std::pair<std::string, Body>>& all();
};

/// A parser on which, as in Google Benchmark, the last of a repeated flag counts.
std::unique_ptr<CLI::App> make_parser(const std::string& name, const std::string& description);

/// Returns false if it printed the help or the version instead. Throws UsageError.
bool parse(CLI::App& parser, const Arguments& arguments);

/// A flag whose value is handed to `take`.
CLI::Option* add_text_flag(CLI::App& parser, const std::string& name,
                           const std::string& placeholder, const std::string& description,
                           const std::function<void(const std::string&)>& take);

/// Refuses an empty path, which is usually a script's unset variable and must not mean the default.
CLI::Option* add_path_flag(CLI::App& parser, const std::string& name,
                           const std::string& placeholder, const std::string& description,
                           std::string& path);

/// Splits "NAME=VALUE". Throws UsageError, which names `flag`.
std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     const std::string& flag);

/// Writes to stdout. Throws UsageError if that fails.
void print(const std::string& text);

}  // namespace graphbench::cli
