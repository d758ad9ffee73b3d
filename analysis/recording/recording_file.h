#pragma once

#include <filesystem>

#include "analysis/recording/recording.h"

namespace graphbench {

/// Throws UsageError, which names the file and the place, unless it is a recording within the
/// limits, whose every graph can be built.
Recording read_recording(const std::filesystem::path& path);

/// The same for a file's text. Throws ContentError.
Recording parse_recording(std::string_view text);

std::string recording_json(const Recording& recording);

}  // namespace graphbench
