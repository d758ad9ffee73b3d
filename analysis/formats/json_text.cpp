#include "analysis/formats/json_text.h"

#include <algorithm>

#include "support/display.h"
#include "support/pattern.h"
#include "support/strings.h"

namespace graphbench {

JsonSyntaxError::JsonSyntaxError(std::string_view text, std::size_t offset,
                                 std::string_view message)
    : ContentError(place_in(text, offset) + ": " +
                   (offset < text.size() ? parser_message(message)
                                         : "the file is cut off: it ends inside the JSON")) {}

bool is_benchmark_csv(std::string_view text) {
  // A spreadsheet may have saved it with quotes, or with another separator.
  static const Pattern heading("(^|[\r\n])\"?name\"?[,;\t]\"?iterations\"?[,;\t]\"?real_time");
  return heading.is_in(text);
}

std::size_t find_report(std::string_view text) {
  // A log line may hold braces, or be JSON itself.
  static const Pattern report(
      "(^[[:space:]]*|[\r\n])(\\{)[[:space:]]*\"(context|benchmarks|graphbench_doctor_schema)\"");
  if (const auto match = report.find(text); !match.empty()) return match[2].begin() - text.begin();
  const std::string_view opening = trimmed(text).substr(0, 60);
  if (opening.starts_with('{')) return opening.begin() - text.begin();
  constexpr std::string_view kAdvice =
      "and only JSON can be read; run the benchmarks with --benchmark_out=FILE "
      "--benchmark_out_format=json";
  static const Pattern table("(^|[\r\n])Benchmark +Time +CPU +Iterations");
  if (is_benchmark_csv(text))
    throw ContentError(fmt::format("this is Google Benchmark's CSV, {}", kAdvice));
  if (table.is_in(text))
    throw ContentError(fmt::format("this is Google Benchmark's console table, {}", kAdvice));
  throw ContentError(fmt::format("line 1: this is not the JSON object expected; it begins '{}'",
                                 opening.substr(0, opening.find_first_of("\r\n"))));
}

std::string repaired_json(std::string_view text) {
  static const Pattern token("\"([^\"\\\n]|\\\\[^\n])*\"|-?(NaN|Infinity|nan\\(ind\\)|nan|inf)");
  static const Pattern escape(R"(\\(["\/bfnrt]|u[[:xdigit:]]{4})?|[[:cntrl:]])");
  return token.replace_all(text, [](std::string_view found) -> std::string {
    if (!found.starts_with('"')) return "null";
    if (std::ranges::none_of(found, [](unsigned char byte) { return byte == '\\' || byte < ' '; }))
      return std::string(found);
    return escape.replace_all(found, [](std::string_view part) {
      return part.size() > 1 ? std::string(part) : fmt::format("\\u{:04x}", int{part[0]});
    });
  });
}

std::string place_in(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return fmt::format("line {}, column {}", std::ranges::count(before, '\n') + 1,
                     display_width(before.substr(before.rfind('\n') + 1)) + 1);
}

std::string parser_message(std::string_view message) {
  constexpr std::size_t kLongest = 160;
  const std::size_t dash = message.find(" - ");
  const std::size_t cause = dash != std::string_view::npos ? dash + 3 : message.find(' ') + 1;
  return std::string(message.substr(cause, kLongest));
}

}  // namespace graphbench
