#pragma once

#include "analysis/compare/comparison.h"
#include "support/file_lock.h"

namespace graphbench::ci {

inline constexpr const char* kRunFile = "run.json";
/// The results of the revision that --against names.
inline constexpr const char* kBaseFile = "base.json";
inline constexpr const char* kStatusFile = "status.txt";

/// The exit status of the check that wrote to the folder. Nothing if it has no such file.
std::optional<int> read_check_status(const std::filesystem::path& folder);

/// The files that a check leaves. One check at a time can use the folder. Errors throw.
class CheckFolder {
 public:
  explicit CheckFolder(std::filesystem::path folder);

  [[nodiscard]] std::filesystem::path run_file() const { return folder_ / kRunFile; }
  [[nodiscard]] std::filesystem::path base_file() const { return folder_ / kBaseFile; }

  /// Removes the last check's files, so that its verdict cannot be taken for this check's.
  void clear() const;
  /// Writes the HTML report and the medians for dashboards. `baseline` may be null.
  void write_reports(const Run& run, const Run* baseline, const CompareOptions& options) const;
  void write_verdict(const Comparison& comparison) const;
  /// Writes the reason why nothing was compared, in place of a verdict.
  void write_no_comparison(const std::string& why) const;
  void write_status(int status) const;

 private:
  void write(const char* name, const std::string& content) const;
  void write_summary(const std::string& markdown) const;

  std::filesystem::path folder_;
  std::optional<FileLock> lock_;
};

}  // namespace graphbench::ci
