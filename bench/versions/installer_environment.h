#pragma once

#include <filesystem>

#include "support/posix.h"

/// A user's settings for pip and micromamba say where packages come from, and those must apply.
/// Their other settings are for the user's own environments, and must not.
namespace graphbench::versions {

Environment pip_environment();

/// With this environment, micromamba writes only under `scratch`.
Environment micromamba_environment(const std::filesystem::path& scratch);

}  // namespace graphbench::versions
