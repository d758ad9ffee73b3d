#pragma once

#include <cstddef>

/// A look is a comparison that `ab` makes to decide whether to add rounds. Each is another chance
/// of a false alarm, so they come at fixed sample counts and share one error rate: 1/2, 1/4, 1/8,
/// 1/8.
namespace graphbench {

inline constexpr int kMostLooks = 4;

/// The number of rounds by a look, counted from 0.
inline std::size_t rounds_by_look(std::size_t first_look, int look) {
  return first_look << look;
}

/// What to multiply a p-value by, given how many rounds its row got.
inline double look_penalty(std::size_t first_look, std::size_t rounds) {
  if (first_look == 0) return 1;
  int look = 0;
  while (look < kMostLooks - 2 && rounds > rounds_by_look(first_look, look)) ++look;
  return 2 << look;
}

}  // namespace graphbench
