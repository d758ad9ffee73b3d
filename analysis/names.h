#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/profiler_states.h"

/// The parts of `Family/Case[/key:value...]/profiler:STATE`. Other projects' names pass unharmed.
namespace graphbench {

/// Empty if the name has no such part.
std::string_view axis_value(std::string_view name, std::string_view key);
std::string_view profiler_state(std::string_view name);
std::string_view without_state(std::string_view name);
/// "Family/Case".
std::string_view case_of(std::string_view name);
bool is_init(std::string_view name);
bool is_lifecycle(std::string_view name);
/// Neither of those.
bool is_steady(std::string_view name);
/// Whether the result is that the work ran without failing, rather than its time.
bool is_judged_by_survival(std::string_view name);
/// Whether the row's value is a number of bytes. It is stored as if it were nanoseconds.
bool is_bytes(std::string_view name);

struct Size {
  std::string_view axis;
  double value = 0;
};

/// The row's number of trips, nodes or conditionals.
std::optional<Size> size_of(std::string_view name);
std::string without_size(std::string_view name);

}  // namespace graphbench
