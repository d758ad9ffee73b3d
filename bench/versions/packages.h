#pragma once

#include <filesystem>
#include <map>

#include "bench/versions/library.h"
#include "bench/versions/version.h"

/// Asks pip and micromamba for NVIDIA's packages, so that the user's mirrors and proxies apply.
/// These functions throw Interrupted if a signal comes.
namespace graphbench::versions {

struct Package {
  /// The program that installs it.
  std::filesystem::path installer;
  std::string name;
};

struct Published {
  std::map<Version, Package> packages;
  /// Why no package was found. It is empty if some were.
  std::string problem;
};

Published list_published(const Library& library);

/// Installs the package under `scratch`, and returns the folder there that holds the library.
/// Throws UsageError with what the installer said.
std::filesystem::path install(const Library& library, const Package& package,
                              const Version& version, const std::filesystem::path& scratch);

}  // namespace graphbench::versions
