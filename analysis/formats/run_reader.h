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

/// Whether a file of this name counts as a run in a folder of them.
bool has_name_of_run(const std::filesystem::path& file);

struct FolderListing {
  /// The .json files, sorted by name. A file with several names is listed once.
  std::vector<std::filesystem::path> files;
  /// A warning that names the folder's other entries, if any are not hidden.
  std::optional<std::string> warning;
};

/// Throws UsageError if the folder cannot be read, or has no .json file.
FolderListing list_folder(const std::filesystem::path& folder, bool may_be_empty = false);

/// Whether one is a copy of the other. A copy may be redacted, or written in another unit.
bool is_same_run(const Run& one, const Run& other);

/// Each of graphbench's files adds all its samples. Each of another program's adds one, its median,
/// because repetitions inside a process are not independent. Where the files disagree on a context
/// value, it lists them all.
Run pool_runs(std::vector<Run> runs);

/// Throws UsageError.
Run pool_files(const std::vector<std::filesystem::path>& files);

/// The runs of one side of a comparison, before they are pooled.
struct SideRuns {
  std::vector<std::filesystem::path> files;
  std::vector<Run> runs;
  bool is_folder = false;
  std::vector<std::string> caveats;
};

/// A file, or the files of a folder. Throws UsageError.
SideRuns read_side(const std::filesystem::path& path);

/// A run that is on both sides would be judged against itself. This removes it from the base or, if
/// the base has no other run, from the new side.
void separate_sides(SideRuns& base, SideRuns& next);

Run pool_side(SideRuns side);

/// Reads a file, or reads and pools a folder, where there is no other side to separate it from.
Run read_runs(const std::filesystem::path& path);

}  // namespace graphbench
