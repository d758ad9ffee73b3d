#pragma once

#include <optional>

#include "support/pattern.h"

namespace graphbench {

/// Selects names as --benchmark_filter does: by an expression found anywhere in the name, inverted
/// by a leading "-". "all" and the empty text select everything.
class NameFilter {
 public:
  NameFilter() = default;
  /// Throws UsageError for a malformed expression.
  explicit NameFilter(std::string text) : text_(std::move(text)) {
    if (!text_.empty() && text_ != "all") pattern_.emplace(text_.substr(is_inverted() ? 1 : 0));
  }

  [[nodiscard]] bool matches(const std::string& name) const {
    return !pattern_ || pattern_->is_in(name) != is_inverted();
  }
  [[nodiscard]] const std::string& pattern() const { return text_; }

 private:
  [[nodiscard]] bool is_inverted() const { return text_.starts_with('-'); }

  std::string text_;
  std::optional<Pattern> pattern_;
};

}  // namespace graphbench
