#include "analysis/formats/json_input.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "analysis/formats/json_text.h"

namespace graphbench {
namespace {

class LimitChecker : public nlohmann::json::json_sax_t {
 public:
  LimitChecker(std::string_view text, JsonLimits limits) : text_(text), limits_(limits) {}

  bool null() override { return count(1); }
  bool boolean(bool /*value*/) override { return count(1); }
  bool number_integer(std::int64_t /*value*/) override { return count(1); }
  bool number_unsigned(std::uint64_t /*value*/) override { return count(1); }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return count(1); }
  bool string(std::string& /*value*/) override { return count(kOfContainer); }
  bool binary(binary_t& /*value*/) override { return count(1); }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(std::string& name) override {
    if (open_keys_.back().insert(name).second) return count(kOfContainer);
    throw ContentError(fmt::format("the key \"{:.60}\" occurs twice in one object", name));
  }

  bool parse_error(std::size_t offset, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    throw JsonSyntaxError(text_, offset - 1, error.what());
  }

 private:
  static constexpr std::size_t kOfContainer = 4;

  bool count(std::size_t values) {
    if ((values_ += values) <= limits_.values) return true;
    throw ContentError(fmt::format("it holds more than the limit of {} values", limits_.values));
  }

  bool enter() {
    open_keys_.emplace_back();
    if (open_keys_.size() <= limits_.depth) return count(kOfContainer);
    throw ContentError(fmt::format("nested deeper than the limit of {} levels", limits_.depth));
  }

  bool leave() {
    open_keys_.pop_back();
    return true;
  }

  std::string_view text_;
  JsonLimits limits_;
  std::size_t values_ = 0;
  std::vector<std::set<std::string>> open_keys_;
};

}  // namespace

nlohmann::json parse_bounded_json(std::string_view text, JsonLimits limits) {
  LimitChecker checker(text, limits);
  nlohmann::json::sax_parse(text, &checker);
  return nlohmann::json::parse(text);
}

std::string JsonValue::place() const {
  if (holder_ == nullptr) return "top level";
  if (holder_->json_.is_array()) return fmt::format("{}[{}]", holder_->place(), index_);
  return fmt::format("{}{:.60}", holder_->holder_ != nullptr ? holder_->place() + "." : "", key_);
}

void JsonValue::fail(std::string_view cause) const {
  throw ContentError(fmt::format("{}: {}", place(), cause));
}

void JsonValue::require(bool is_right, std::string_view expected) const {
  if (is_right) return;
  fail(fmt::format("expected {}, but found {:.60}", expected,
                   json_.is_structured() ? std::string("an ") + json_.type_name() : json_.dump()));
}

// Some programs write whole numbers as 1.0 or 1e3.
std::int64_t JsonValue::integer(std::int64_t least, std::int64_t most) const {
  const double value = json_.is_number() ? json_.get<double>() : NAN;
  if (value != std::floor(value) || value < static_cast<double>(least) ||
      value > static_cast<double>(most))
    require(false, fmt::format("a whole number from {} to {}", least, most));
  return static_cast<std::int64_t>(value);
}

double JsonValue::number() const {
  require(json_.is_number(), "a number");
  return json_.get<double>();
}

bool JsonValue::boolean() const {
  require(json_.is_boolean(), "true or false");
  return json_.get<bool>();
}

const std::string& JsonValue::text() const {
  require(json_.is_string(), "a string");
  return json_.get_ref<const std::string&>();
}

std::size_t JsonValue::size() const {
  require(json_.is_array(), "a list");
  return json_.size();
}

std::vector<std::string_view> JsonValue::keys() const {
  require(json_.is_object(), "an object");
  std::vector<std::string_view> all;
  for (auto entry = json_.begin(); entry != json_.end(); ++entry) all.emplace_back(entry.key());
  return all;
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  require(json_.is_object(), "an object");
  const auto entry = json_.find(key);
  if (entry == json_.end()) return std::nullopt;
  return JsonValue(*entry, this, entry.key(), 0);
}

JsonValue JsonValue::at(std::string_view key) const {
  if (const std::optional<JsonValue> value = find(key)) return *value;
  fail(fmt::format("\"{}\" is missing", key));
}

void JsonValue::refuse_keys_but(const std::vector<std::string_view>& known) const {
  for (const std::string_view key : keys()) {
    if (std::ranges::count(known, key) == 0)
      fail(fmt::format("\"{:.60}\" has no meaning here", key));
  }
}

}  // namespace graphbench
