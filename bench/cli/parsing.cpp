#include "bench/cli/parsing.h"

#include <fmt/format.h>
#include <unistd.h>

#include "support/errors.h"
#include "support/posix.h"
#include "support/write_errors.h"

namespace graphbench::cli {

Subcommand::Subcommand(const char* name, const char* description, Body body) {
  all()[name] = {description, body};
}

std::map<std::string, std::pair<std::string, Subcommand::Body>>& Subcommand::all() {
  static std::map<std::string, std::pair<std::string, Body>> registered;
  return registered;
}

std::unique_ptr<CLI::App> make_parser(const std::string& name, const std::string& description) {
  auto parser = std::make_unique<CLI::App>(description, name);
  parser->option_defaults()->take_last();
  parser->get_formatter()->column_width(34);
  return parser;
}

bool parse(CLI::App& parser, const Arguments& arguments) {
  Arguments reversed;
  for (const std::string& argument : arguments) {
    // CLI11 would take the next argument as the value of "--flag=".
    const bool has_empty_value =
        argument.starts_with("--") && argument.find('=') == argument.size() - 1;
    reversed.push_back(has_empty_value ? argument.substr(0, argument.size() - 1) : argument);
    if (has_empty_value) reversed.emplace_back();
  }
  std::ranges::reverse(reversed);
  try {
    parser.parse(reversed);
    return true;
  } catch (const CLI::CallForHelp&) {
    print(parser.help());
  } catch (const CLI::CallForVersion& version) {
    print(fmt::format("{}\n", version.what()));
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see {} --help", error.what(), parser.get_name()));
  }
  return false;
}

CLI::Option* add_text_flag(CLI::App& parser, const std::string& name,
                           const std::string& placeholder, const std::string& description,
                           const std::function<void(const std::string&)>& take) {
  return parser.add_option_function<std::string>(name, take, description)->type_name(placeholder);
}

CLI::Option* add_path_flag(CLI::App& parser, const std::string& name,
                           const std::string& placeholder, const std::string& description,
                           std::string& path) {
  return add_text_flag(parser, name, placeholder, description,
                       [name, &path](const std::string& value) {
                         if (value.empty()) throw UsageError(name + " is empty");
                         path = value;
                       });
}

std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     const std::string& flag) {
  const auto equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw UsageError(fmt::format("{}: '{}' is not of the form NAME=VALUE", flag, text));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void print(const std::string& text) {
  try {
    write_all(STDOUT_FILENO, text);
  } catch (const std::system_error& error) {
    // A reader that has seen enough, such as head, is no error.
    if (error.code() == std::errc::broken_pipe) return;
    throw UsageError("cannot write to standard output: " + write_error_text(error.code()));
  }
}

}  // namespace graphbench::cli
