#include "analysis/input/report_parser.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "analysis/input/json_text.h"

namespace graphbench {
namespace {

using Json = nlohmann::json;

class Handler : public Json::json_sax_t {
 public:
  Handler(const std::string& json, const std::function<void(const Fields&)>& take_row)
      : json_(json), take_row_(take_row) {}

  bool null() override { return take({}); }
  bool boolean(bool value) override { return take(value); }
  bool number_integer(std::int64_t value) override { return take(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) override { return take(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) override { return take(value); }
  bool string(std::string& value) override { return take(value); }
  bool binary(Json::binary_t& /*value*/) override { return take({}); }

  bool key(std::string& name) override {
    if (depth_ == kInReport) section_ = name;
    key_ = name;
    return true;
  }

  bool start_object(std::size_t /*size*/) override {
    if (is_in_rows(kInSection)) {
      row_.clear();
    } else {
      take({});
    }
    ++depth_;
    return true;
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
    ++depth_;
    return true;
  }

  bool end_array() override {
    --depth_;
    return true;
  }

  bool parse_error(std::size_t offset, const std::string& /*token*/,
                   const Json::exception& error) override {
    throw ContentError(
        fmt::format("{}: {}", place_in(json_, offset - 1), parser_complaint(error.what())));
  }

  Context finish() {
    if (has_rows_) return std::move(context_);
    throw ContentError(R"(top level: no "benchmarks" list, so this is not Google Benchmark JSON)");
  }

 private:
  static constexpr int kInReport = 1;
  static constexpr int kInSection = 2;
  static constexpr int kInRow = 3;

  [[nodiscard]] bool is_in_rows(int depth) const {
    return depth_ == depth && section_ == "benchmarks";
  }

  bool take(Field value) {
    if (is_in_rows(kInRow)) {
      row_.emplace_back(key_, std::move(value));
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

  const std::string& json_;
  const std::function<void(const Fields&)>& take_row_;
  int depth_ = 0;
  std::string section_;
  std::string key_;
  Fields row_;
  Context context_;
  bool has_rows_ = false;
};

}  // namespace

Context parse_report(const std::string& json, const std::function<void(const Fields&)>& take_row) {
  Handler handler(json, take_row);
  Json::sax_parse(json, &handler);
  return handler.finish();
}

}  // namespace graphbench
