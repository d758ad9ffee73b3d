#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/skeleton.h"

/// A feature is something that sets a graph apart from a plain chain of kernels. `explain` finds
/// what each costs by removing it.
namespace graphbench {

struct Feature {
  /// As the `without` of a row.
  std::string_view name;
  /// What is counted, such as "memset node".
  std::string_view noun;
  /// What a user can do about it.
  std::string_view advice;
  /// The nodes that have it.
  std::vector<std::uint32_t> (*find)(const Skeleton&);
  /// With `keeps_work`, a loop's trips all stay. Nothing if the graph would then be too large.
  std::optional<Skeleton> (*remove)(Skeleton, bool keeps_work);
  /// What follows the noun, such as " at a fork or a join".
  std::string_view detail;
};

// Two more values of `without`. The first removes every feature. The second is measured last, and
// shows how much a row's place in its process matters.
inline constexpr std::string_view kAllFeatures = "all";
inline constexpr std::string_view kNoFeature = "nothing";

/// Those that the skeleton has.
std::vector<const Feature*> features_of(const Skeleton& skeleton);

/// `name` is a feature's, or one of those two.
std::optional<Skeleton> without_feature(const Skeleton& skeleton, std::string_view name,
                                        bool keeps_work);

}  // namespace graphbench
