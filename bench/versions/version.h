#pragma once

#include <optional>
#include <string>
#include <vector>

namespace graphbench::versions {

/// Numbers with dots between them, such as "595.45.04", or a prefix of them, such as "595".
class Version {
 public:
  /// Nothing if the text is not of that form.
  static std::optional<Version> parse(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// Like <=>, on only as many numbers as `prefix` has. So 12.4.127 is equal to 12.4.
  [[nodiscard]] std::strong_ordering compare_with_prefix(const Version& prefix) const;

  std::strong_ordering operator<=>(const Version& other) const {
    return numbers_ <=> other.numbers_;
  }
  bool operator==(const Version& other) const { return numbers_ == other.numbers_; }

 private:
  std::string text_;
  std::vector<int> numbers_;
};

/// "12.0..12.9": the versions that begin with either end, and all between them.
struct VersionRange {
  Version first;
  Version last;

  static std::optional<VersionRange> parse(std::string_view text);
  /// Returns the sorted `versions` that are in the range, in the order from `first` to `last`.
  [[nodiscard]] std::vector<Version> select(std::vector<Version> versions) const;
};

std::string versions_text(const std::vector<Version>& versions, std::string_view separator);

}  // namespace graphbench::versions
