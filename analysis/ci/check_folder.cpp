#include "analysis/ci/check_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <sstream>

#include "analysis/compare/comparison_output.h"
#include "analysis/formats/run_writers.h"
#include "analysis/report/page.h"
#include "support/display.h"
#include "support/errors.h"
#include "support/output_file.h"
#include "support/write_errors.h"

namespace graphbench::ci {

std::optional<int> read_check_status(const std::filesystem::path& folder) {
  const std::optional<std::string> text = read_system_file(folder / kStatusFile);
  int status = 0;
  return std::istringstream(text.value_or("")) >> status ? std::optional(status) : std::nullopt;
}

CheckFolder::CheckFolder(std::filesystem::path folder) : folder_(std::move(folder)) {
  try {
    std::filesystem::create_directories(folder_);
    lock_.emplace(folder_ / "run");
  } catch (const std::system_error& error) {
    throw UsageError(
        fmt::format("cannot use the folder {}: {}", folder_.string(), error.code().message()));
  } catch (const UsageError&) {
    throw UsageError(
        fmt::format("another check is using {}; give each its own --out", folder_.string()));
  }
}

void CheckFolder::clear() const {
  const FileLock of_a_plain_run(run_file());
  for (const char* name :
       {kRunFile, kBaseFile, kStatusFile, "summary.md", "junit.xml", "report.html", "medians.json"})
    std::filesystem::remove(folder_ / name);
}

void CheckFolder::write_reports(const Run& run, const Run* baseline,
                                const CompareOptions& options) const {
  write("medians.json", medians_json(run));
  std::vector<report::Input> inputs;
  if (baseline != nullptr) inputs.push_back({"baseline", *baseline});
  inputs.push_back({run_file(), run});
  write("report.html", report_page(inputs, options));
}

void CheckFolder::write_verdict(const Comparison& comparison) const {
  write("junit.xml", comparison_junit(comparison));
  write_summary(comparison_markdown(comparison));
}

void CheckFolder::write_no_comparison(const std::string& why) const {
  write("junit.xml", comparison_junit({Gate::cannot_judge, why}));
  write_summary(fmt::format("### graphbench: NO COMPARISON\n\n{}\n", markdown_text(why)));
}

void CheckFolder::write_status(int status) const {
  write(kStatusFile, fmt::format("{}\n", status));
}

void CheckFolder::write(const char* name, const std::string& content) const {
  OutputFile(folder_ / name).finish(content);
}

void CheckFolder::write_summary(const std::string& markdown) const {
  write("summary.md", markdown);
  const std::string path = environment_variable("GITHUB_STEP_SUMMARY").value_or("");
  if (path.empty()) return;
  try {
    const Descriptor file(check_system(
        open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, DEFFILEMODE), "open"));
    write_all(file.get(), markdown);
  } catch (const std::system_error& error) {
    throw UsageError(fmt::format("cannot write GITHUB_STEP_SUMMARY, {}: {}", path,
                                 write_error_text(error.code())));
  }
}

}  // namespace graphbench::ci
