#pragma once

#include <filesystem>

#include "model/result.h"

namespace graphbench {

/// Reads the JSON of graphbench, or of any version of any Google Benchmark program. Throws
/// UsageError with the file's name, the place and the cause.
Run read_run_file(const std::filesystem::path& path);

/// The same for a file whose text has been read.
Run read_run_text(const std::filesystem::path& path, std::string_view text);

/// The same for text in UTF-8. Throws ContentError.
Run parse_run(std::string_view text);

/// Whether the text is the JSON of `doctor`, which is no run.
bool is_doctor_report(std::string_view text);

struct FolderListing {
  /// The .json files, in the order of their names.
  std::vector<std::filesystem::path> files;
  /// Names the other entries, if there are any that are not hidden.
  std::optional<std::string> warning;
};

/// Throws UsageError if the folder has no .json file.
FolderListing list_folder(const std::filesystem::path& folder);

/// Each of graphbench's files adds all its samples. Each of another program's adds one, its median,
/// because repetitions inside a process are not independent. Where the files disagree on a context
/// value, it lists them all.
Run pool_runs(std::vector<Run> runs);

/// Throws UsageError.
Run pool_files(const std::vector<std::filesystem::path>& files);

/// One side of a comparison: a file, or the pooled files of a folder. Throws UsageError.
Run read_runs(const std::filesystem::path& path);

/// A side that is one file.
Run as_side(Run run);

}  // namespace graphbench
