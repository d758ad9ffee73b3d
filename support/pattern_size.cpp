#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/errors.h"
#include "support/pattern.h"
#include "support/strings.h"

namespace graphbench {
namespace {

/// Estimates what an expression would cost to compile, so that a costly one is refused first. The C
/// library compiles by recursion, writes out each repeat as copies, and takes memory in the square
/// of the number of operators. Each anchor may double its work.
class PatternSize {
 public:
  explicit PatternSize(std::string_view expression) : expression_(expression), rest_(expression) {}

  void check() {
    while (!rest_.empty()) {
      const char next = take();
      if (next == '(') {
        groups_.emplace_back();
        if (groups_.size() > kDeepest + 1)
          refuse(fmt::format("nests over {} parentheses", kDeepest));
      } else if (next == ')' && groups_.size() > 1) {
        const Size inside = groups_.back();
        groups_.pop_back();
        add({inside.parts + 1, inside.operators + 1,
             std::max(inside.anchors, inside.earlier_anchors)});
      } else if (next == '+' || next == '{') {
        repeat(next == '+' ? 2 : take_count());
      } else if (next == '*' || next == '?') {
        repeat(1, next == '?');
      } else {
        add_atom(next);
      }
    }
    if (has_back_reference_ &&
        (has_nested_repeat_ || groups_.front().operators > kMostWithBackReference))
      refuse(fmt::format("has a back-reference beside a repeated group or over {} operators",
                         kMostWithBackReference));
  }

 private:
  static constexpr std::size_t kDeepest = 32;
  static constexpr double kMostParts = 100'000;
  static constexpr double kMostWithBackReference = 3;
  static constexpr double kMostAnchors = 4;
  static constexpr double kMostOperators = 2'000;

  struct Size {
    double parts = 0;
    double operators = 0;
    /// The anchors in the current alternative, and the most that any earlier alternative had.
    double anchors = 0;
    double earlier_anchors = 0;
  };

  char take() {
    const char first = rest_.empty() ? '\0' : rest_.front();
    rest_.remove_prefix(rest_.empty() ? 0 : 1);
    return first;
  }

  void skip_past(std::string_view end) {
    rest_.remove_prefix(std::min(rest_.find(end), rest_.size()));
    rest_.remove_prefix(std::min(end.size(), rest_.size()));
  }

  /// Returns the number of copies that a repeat makes: 5 for "{2,5}", and 3 for "{2,}".
  double take_count() {
    double most = 0;
    for (const std::string& bound : split(rest_.substr(0, rest_.find('}')), ','))
      most = std::max(most, bound.empty() ? most + 1 : std::strtod(bound.c_str(), nullptr));
    skip_past("}");
    return most;
  }

  void skip_bracket() {
    if (rest_.starts_with('^')) take();
    // A closing bracket that comes first is a member.
    do {
      if (take() == '[' && rest_.find_first_of(":.=") == 0) skip_past(std::string{take(), ']'});
    } while (!rest_.empty() && rest_.front() != ']');
    take();
  }

  void add_atom(char first) {
    if (first == '[') skip_bracket();
    const char escaped = first == '\\' ? take() : '\0';
    has_back_reference_ |= escaped >= '1' && escaped <= '9';
    const bool is_anchor = first == '^' || first == '$' ||
                           std::string_view("bB<>`'").find(escaped) != std::string_view::npos;
    // Groups that hold many anchors multiply each other's work.
    const double anchor_operators = is_anchor && groups_.size() > 1 ? 20 : 0;
    add({1, first == '|' ? 1.0 : anchor_operators, is_anchor ? 1.0 : 0.0});
    if (first != '|') return;
    Size& group = groups_.back();
    group.earlier_anchors = std::max(group.earlier_anchors, std::exchange(group.anchors, 0));
  }

  void add(Size size) {
    last_ = {};
    grow(size);
  }

  void repeat(double copies, bool is_optional = false) {
    if (last_.anchors > 0 && !is_optional) refuse("repeats an anchor");
    has_nested_repeat_ |= last_.operators > 0;
    const double more = std::max(copies - 1, 0.0);
    grow({last_.parts * more, last_.operators * more + copies});
  }

  void grow(Size more) {
    for (Size* size : {&last_, &groups_.back()}) {
      size->parts += more.parts;
      size->operators += more.operators;
      size->anchors += more.anchors;
    }
    Size total;
    for (const Size& group : groups_)
      total = {total.parts + group.parts, total.operators + group.operators,
               total.anchors + group.anchors};
    if (total.anchors > kMostAnchors)
      refuse(fmt::format("has over {} anchors in one alternative", kMostAnchors));
    if (total.parts > kMostParts || total.operators > kMostOperators) {
      refuse(fmt::format("has over {} characters or {} operators, once its repeats are written out",
                         kMostParts, kMostOperators));
    }
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    constexpr std::size_t kShown = 60;
    throw UsageError(fmt::format("the pattern '{}{}' is past a limit: it {}",
                                 expression_.substr(0, kShown),
                                 expression_.size() > kShown ? "..." : "", cause));
  }

  std::string_view expression_;
  std::string_view rest_;
  /// The size of the whole expression comes first, and then that of each group that is still open.
  std::vector<Size> groups_{1};
  /// The size of the last atom or group, which a following repeat would copy.
  Size last_;
  bool has_back_reference_ = false;
  bool has_nested_repeat_ = false;
};

}  // namespace

void check_pattern_size(std::string_view expression) {
  PatternSize(expression).check();
}

}  // namespace graphbench
