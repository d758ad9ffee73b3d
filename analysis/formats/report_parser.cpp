#include "analysis/formats/report_parser.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "analysis/formats/json_text.h"

namespace graphbench {
namespace {

class ReportHandler : public nlohmann::json::json_sax_t {
 public:
  ReportHandler(std::string_view text, const std::function<void(const ParsedRow&)>& take_row)
      : text_(text), begin_(find_report(text)), take_row_(take_row) {}

  Context parse() {
    stream_.ignore(static_cast<std::streamsize>(begin_));
    nlohmann::json::sax_parse(stream_, this, nlohmann::json::input_format_t::json,
                              /*strict=*/false);
    if (text_.find(R"("benchmarks")", position()) != std::string_view::npos)
      fail(position(),
           "a second report follows the first; put them in a folder as files of their own");
    if (has_rows_) return std::move(context_);
    throw ContentError(R"(top level: no "benchmarks" list, so this is not Google Benchmark JSON)");
  }

  bool null() override { return take({}); }
  bool boolean(bool value) override { return take(value); }
  bool number_integer(std::int64_t value) override { return take(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) override { return take(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) override { return take(value); }
  bool string(std::string& value) override { return take(value); }
  bool binary(binary_t& /*value*/) override { return take({}); }

  bool key(std::string& name) override {
    if (depth_ == kInReport) section_ = name;
    if (depth_ == kInRow) is_in_metric_ = name == kMetricField;
    key_ = name;
    return true;
  }

  bool start_object(std::size_t /*size*/) override {
    if (is_in_rows(kInSection)) {
      for (Fields* fields : {&row_.fields, &row_.metric, &row_.axes}) fields->clear();
    } else {
      take({});
    }
    return descend();
  }

  bool end_object() override {
    --depth_;
    if (is_in_rows(kInSection)) take_row_(row_);
    return true;
  }

  bool start_array(std::size_t /*size*/) override {
    if (!is_in_rows(kInReport)) {
      take({});
    } else if (std::exchange(has_rows_, true)) {
      throw ContentError(R"("benchmarks" occurs twice)");
    }
    return descend();
  }

  bool end_array() override {
    --depth_;
    return true;
  }

  bool parse_error(std::size_t offset, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    throw JsonSyntaxError(text_, begin_ + offset - 1, error.what());
  }

 private:
  static constexpr int kInReport = 1;
  static constexpr int kInSection = 2;
  static constexpr int kInRow = 3;
  static constexpr int kDeepest = 64;

  [[nodiscard]] std::size_t position() { return stream_.tellg(); }

  [[noreturn]] void fail(std::size_t offset, std::string_view cause) const {
    throw ContentError(fmt::format("{}: {}", place_in(text_, offset), cause));
  }

  bool descend() {
    if (++depth_ <= kDeepest) return true;
    fail(position() - 1, fmt::format("nested deeper than the limit of {} levels", kDeepest));
  }

  [[nodiscard]] bool is_in_rows(int depth) const {
    return depth_ == depth && section_ == "benchmarks";
  }

  bool take(Field value) {
    if (is_in_rows(kInRow)) {
      row_.fields.emplace_back(key_, std::move(value));
    } else if (depth_ > kInRow && is_in_metric_) {
      (depth_ == kInRow + 1 ? row_.metric : row_.axes).emplace_back(key_, std::move(value));
    } else if (is_in_rows(kInReport) || is_in_rows(kInSection)) {
      throw ContentError(R"(top level: "benchmarks" is not a list of objects)");
    } else if (depth_ == kInSection && section_ == "context") {
      if (const auto* text = std::get_if<std::string>(&value)) context_[key_] = *text;
      if (const auto* number = std::get_if<double>(&value))
        context_[key_] = fmt::to_string(*number);
      if (const auto* flag = std::get_if<bool>(&value)) context_[key_] = fmt::to_string(*flag);
    }
    return true;
  }

  std::string_view text_;
  std::size_t begin_;
  const std::function<void(const ParsedRow&)>& take_row_;
  std::istringstream stream_{std::string(text_)};
  int depth_ = 0;
  std::string section_;
  std::string key_;
  ParsedRow row_;
  bool is_in_metric_ = false;
  Context context_;
  bool has_rows_ = false;
};

}  // namespace

Context parse_report(std::string_view text, const std::function<void(const ParsedRow&)>& take_row) {
  return ReportHandler(text, take_row).parse();
}

}  // namespace graphbench
