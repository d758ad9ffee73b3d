#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/skeleton.h"

/// A feature is something that sets a graph apart from a plain chain of kernels. `explain` finds
/// what each costs by removing it.
namespace graphbench {

struct Feature {
  /// The value of a row's `without` axis.
  std::string_view name;
  /// What is counted, such as "memset node".
  std::string_view noun;
  /// What a user can do about it.
  std::string_view advice;
  /// The nodes that have it.
  std::vector<std::uint32_t> (*find)(const Skeleton&);
  /// Returns the skeleton without the feature. With `keeps_work`, a loop is unrolled to all its
  /// trips, and the result is empty if that would be too large.
  std::optional<Skeleton> (*remove)(Skeleton, bool keeps_work);
  /// What follows the noun, such as " at a fork or a join".
  std::string_view detail;
};

// Two more values of `without`. The first removes every feature. The second is measured last, and
// shows how much a row's place in its process matters.
inline constexpr std::string_view kAllFeatures = "all";
inline constexpr std::string_view kNoFeature = "nothing";

/// Returns the features that the skeleton has.
std::vector<const Feature*> features_of(const Skeleton& skeleton);

/// `name` is the name of a feature, kAllFeatures or kNoFeature.
std::optional<Skeleton> without_feature(const Skeleton& skeleton, std::string_view name,
                                        bool keeps_work);

}  // namespace graphbench
