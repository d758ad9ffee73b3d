#pragma once

#include "model/result.h"
#include "support/output_file.h"

namespace graphbench::runner {

/// The results file of one run. An earlier run's file stays in place until release() is called,
/// once this run has results. Failures throw UsageError.
class ResultsFile {
 public:
  explicit ResultsFile(const std::filesystem::path& path);

  /// Whether the earlier file is still in place. If so, checkpoint() and finish() write nothing.
  [[nodiscard]] bool is_held() const { return is_held_; }
  /// Allows the earlier file to be replaced. If it holds complete results, they are first copied to
  /// earlier_file().
  void release();

  void checkpoint(std::string_view content) const;
  /// Also removes the copy of the earlier results, if the run is complete and has measured
  /// something.
  void finish(std::string_view content, const Run& run);
  /// Writes attempt_file(), if the earlier file is held.
  void write_attempt(std::string_view content);
  [[nodiscard]] bool has_attempt() const { return has_attempt_; }

  /// Says where the earlier results are, if they are still kept. Empty if not.
  [[nodiscard]] std::string earlier_results_text() const;

 private:
  OutputFile file_;
  bool is_held_;
  bool has_copy_ = false;
  bool has_attempt_ = false;
};

}  // namespace graphbench::runner
