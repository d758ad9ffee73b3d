#include "bench/schedule/results_file.h"

#include "analysis/formats/json_text.h"
#include "analysis/formats/run_files.h"
#include "analysis/formats/run_reader.h"

namespace graphbench::runner {
namespace {

bool is_whole(const Run& run) {
  return run.is_complete() && run.count(Outcome::measured) > 0;
}

/// An incomplete run is not copied, because it would overwrite the copy of the complete run that it
/// replaced.
bool is_worth_a_copy(const std::string& text) {
  try {
    return is_whole(parse_run(text));
  } catch (const ContentError&) {
    return true;  // it may be CSV
  }
}

}  // namespace

ResultsFile::ResultsFile(const std::filesystem::path& path)
    : file_(path), is_held_(OutputFile::would_replace_content(path)) {}

void ResultsFile::release() {
  if (!is_held_) return;
  const std::optional<std::string> earlier = read_system_file(file_.path());
  if (earlier && is_worth_a_copy(*earlier)) {
    OutputFile(earlier_file(file_.path())).finish(*earlier);
    has_copy_ = true;
  }
  std::filesystem::remove(attempt_file(file_.path()));
  is_held_ = false;
}

void ResultsFile::checkpoint(std::string_view content) const {
  if (!is_held_) file_.checkpoint(content);
}

void ResultsFile::finish(std::string_view content, const Run& run) {
  if (is_held_) return;
  file_.finish(content);
  if (is_whole(run) && std::exchange(has_copy_, false))
    std::filesystem::remove(earlier_file(file_.path()));
}

void ResultsFile::write_attempt(std::string_view content) {
  if (!is_held_) return;
  OutputFile(attempt_file(file_.path())).checkpoint(content);
  has_attempt_ = true;
}

std::string ResultsFile::earlier_results_text() const {
  if (is_held_) return file_.path().string() + " stays as it was, with an earlier run's results";
  return has_copy_
             ? "the results that this run replaced are in " + earlier_file(file_.path()).string()
             : "";
}

}  // namespace graphbench::runner
