#include "bench/cli/parsing.h"

#include <fmt/format.h>
#include <unistd.h>

#include "support/errors.h"
#include "support/pattern.h"
#include "support/posix.h"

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

Arguments split_words(std::string_view text) {
  static const Pattern word(R"(('[^']*'|"([^"\]|\\.)*"|\\.?|[^[:space:]'"\])+)");
  static const Pattern quoting(R"('[^']*'|"([^"\]|\\.)*"|\\.)");
  static const Pattern escape(R"(\\.)");
  const auto escaped = [](std::string_view pair) { return std::string(pair.substr(1)); };
  const auto unquoted = [&](std::string_view part) {
    if (part.front() == '\\') return escaped(part);
    const std::string inside(part.substr(1, part.size() - 2));
    return part.front() == '"' ? escape.replace_all(inside, escaped) : inside;
  };
  Arguments words;
  const std::string rest = word.replace_all(text, [&](std::string_view found) {
    words.push_back(quoting.replace_all(found, unquoted));
    return "";
  });
  if (const std::size_t quote = rest.find_first_of("'\""); quote < rest.size())
    throw UsageError(fmt::format("a {} is never closed", rest[quote]));
  return words;
}

std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     const std::string& flag) {
  const auto equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw UsageError(fmt::format("{}: '{}' is not of the form KEY=VALUE", flag, text));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void refuse_to_replace(const std::string& input, const std::string& output) {
  std::error_code absent;
  if (std::filesystem::equivalent(input, output, absent))
    throw UsageError("the output would replace the input " + input);
}

void print(const std::string& text) {
  try {
    write_all(STDOUT_FILENO, text);
  } catch (const std::system_error& error) {
    // A reader that has seen enough, such as head, is no error.
    if (error.code() == std::errc::broken_pipe) return;
    throw UsageError("cannot write to standard output: " + error.code().message());
  }
}

}  // namespace graphbench::cli
