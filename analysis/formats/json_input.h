#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

/// Reads JSON and checks every field. The functions here throw ContentError for bad content.
/// A schema validator is no substitute: it cannot check one field against another, and Valijson
/// answers one misspelt name with 14 lines that give neither the name nor the choices.
namespace graphbench {

struct JsonLimits {
  std::size_t depth = 0;
  /// The most values in a document. A string, a key, a list or an object counts as several, because
  /// it takes more memory.
  std::size_t values = 0;
};

/// For the JSON of `doctor`.
inline constexpr JsonLimits kDoctorLimits{16, 4'000'000};

/// Refuses a document past the limits before it takes memory, and one with a key twice in an
/// object.
nlohmann::json parse_bounded_json(std::string_view text, JsonLimits limits);

/// A value in a document. If it has the wrong type or range, the error says where it is. It points
/// to its parent value, which must outlive it.
class JsonValue {
 public:
  explicit JsonValue(const nlohmann::json& document) : json_(document) {}

  [[noreturn]] void fail(std::string_view cause) const;

  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] bool is_null() const { return json_.is_null(); }
  [[nodiscard]] double number() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] const std::string& text() const;

  /// These two are for a list.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] JsonValue item(std::size_t index) const { return {json_[index], this, {}, index}; }

  /// These three are for an object.
  [[nodiscard]] std::vector<std::string_view> keys() const;
  [[nodiscard]] std::optional<JsonValue> find(std::string_view key) const;
  [[nodiscard]] JsonValue at(std::string_view key) const;
  /// Throws for any other key, so that a misspelt key is not taken for an absent one.
  void refuse_keys_but(const std::vector<std::string_view>& known) const;

 private:
  JsonValue(const nlohmann::json& json, const JsonValue* holder, std::string_view key,
            std::size_t index)
      : json_(json), holder_(holder), key_(key), index_(index) {}

  [[nodiscard]] std::string place() const;
  void require(bool is_right, std::string_view expected) const;

  const nlohmann::json& json_;
  const JsonValue* holder_ = nullptr;
  std::string_view key_;
  std::size_t index_ = 0;
};

}  // namespace graphbench
