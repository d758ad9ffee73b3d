#pragma once

#include <filesystem>

#include "analysis/recording/recording.h"

namespace graphbench {

/// Throws UsageError, naming the file and the place in it, unless the file is a recording within
/// the limits and every graph in it can be built.
Recording read_recording(const std::filesystem::path& path);

/// Like read_recording(), for a file's text. Throws ContentError.
Recording parse_recording(std::string_view text);

std::string recording_json(const Recording& recording);

}  // namespace graphbench
