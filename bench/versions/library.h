#pragma once

#include <string_view>

namespace graphbench::versions {

/// A library that can be chosen by its version.
struct Library {
  /// Its flag, without the dashes, and its folder in the cache.
  std::string_view flag;
  std::string_view title;
  /// How the name of its file begins.
  std::string_view file_prefix;
  /// Whether its flag names the folder that holds that file.
  bool is_given_as_folder = false;
};

inline constexpr Library kDriver{"driver", "driver", "libcuda.so.", true};
inline constexpr Library kCupti{"cupti", "CUPTI", "libcupti.so."};

/// Given in place of a version, this means the library that would be used without the flag.
inline constexpr std::string_view kSystemVersion = "system";

}  // namespace graphbench::versions
