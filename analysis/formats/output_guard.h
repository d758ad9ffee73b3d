#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/output_file.h"

/// Keeps a mistyped name of an output from destroying a file that cannot be made again.
namespace graphbench {

enum class FileKind {
  /// Nothing that graphbench protects, such as a page or an export.
  other,
  results,
  recording,
  doctor_report,
  policy,
  program,
};

/// Throws UsageError if `output` is one of the `inputs`, would be read as a run of an input folder,
/// or holds a protected file of another kind than the one `written`.
void check_output(const std::filesystem::path& output, FileKind written,
                  const std::vector<std::string>& inputs = {});

/// Calls check_output(), and then opens the file.
OutputFile open_output(const std::filesystem::path& output, FileKind written,
                       const std::vector<std::string>& inputs = {});

/// The same for a page, which must not have the name of a run either.
OutputFile open_page(const std::filesystem::path& output,
                     const std::vector<std::string>& inputs = {});

/// The words of a command that may name files: each word, and what follows its "=".
std::vector<std::string> files_named_by(const std::vector<std::string>& command);

/// Writes the partial output of a failed command, and returns its path. If `file` already has
/// content, the output goes to NAME.partial beside it.
std::string write_partial(const OutputFile& file, std::string_view content);

}  // namespace graphbench
