#include "bench/versions/version.h"

#include <algorithm>

#include "support/pattern.h"
#include "support/strings.h"

namespace graphbench::versions {

std::optional<Version> Version::parse(std::string_view text) {
  static const Pattern form(R"(^[0-9]{1,9}(\.[0-9]{1,9}){0,4}$)");
  if (!form.is_in(text)) return std::nullopt;
  Version version;
  version.text_ = text;
  for (const std::string& number : split(text, '.')) version.numbers_.push_back(std::stoi(number));
  return version;
}

std::strong_ordering Version::compare_with_prefix(const Version& prefix) const {
  std::vector<int> start = numbers_;
  start.resize(prefix.numbers_.size());
  return start <=> prefix.numbers_;
}

std::optional<VersionRange> VersionRange::parse(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) return std::nullopt;
  const std::optional<Version> first = Version::parse(text.substr(0, dots));
  const std::optional<Version> last = Version::parse(text.substr(dots + 2));
  if (!first || !last) return std::nullopt;
  return VersionRange{*first, *last};
}

std::vector<Version> VersionRange::select(std::vector<Version> versions) const {
  const bool descends = std::is_gt(first.compare_with_prefix(last));
  std::erase_if(versions, [&](const Version& version) {
    return std::is_lt(version.compare_with_prefix(descends ? last : first)) ||
           std::is_gt(version.compare_with_prefix(descends ? first : last));
  });
  if (descends) std::ranges::reverse(versions);
  return versions;
}

std::string versions_text(const std::vector<Version>& versions, std::string_view separator) {
  std::string text;
  for (const Version& version : versions)
    text += fmt::format("{}{}", text.empty() ? "" : separator, version.text());
  return text;
}

}  // namespace graphbench::versions
