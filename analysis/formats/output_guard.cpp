#include "analysis/formats/output_guard.h"

#include <fmt/format.h>

#include <array>
#include <fstream>

#include "analysis/formats/json_text.h"
#include "analysis/formats/run_reader.h"
#include "analysis/formats/text_file.h"
#include "model/replay.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench {
namespace {

namespace fs = std::filesystem;

FileKind kind_of_text(std::string_view text) {
  const auto has_key = [&](std::string_view key) {
    return text.find(fmt::format(R"("{}")", key)) != std::string_view::npos;
  };
  if (text.starts_with("<!DOCTYPE html>") || has_key(kExportKey)) return FileKind::other;
  if (has_key(kRecordingSchemaKey)) return FileKind::recording;
  if (is_doctor_report(text)) return FileKind::doctor_report;
  if (has_key("benchmarks") || is_benchmark_csv(text)) return FileKind::results;
  return has_key("rules") ? FileKind::policy : FileKind::other;
}

FileKind kind_of_file(const fs::path& path) {
  // The opening is checked first, because read_text_file() refuses a blank file, and a program may
  // be too large for it.
  std::string opening(4096, '\0');
  opening.resize(std::ifstream(path).read(opening.data(), std::ssize(opening)).gcount());
  if (opening.starts_with("\177ELF") || opening.starts_with("#!")) return FileKind::program;
  if (trimmed(opening).empty()) return FileKind::other;
  try {
    return kind_of_text(read_text_file(path));
  } catch (const UsageError& error) {
    throw UsageError(
        fmt::format("the output would replace a file of an unknown kind ({}); give "
                    "another name, or delete it first",
                    error.what()));
  }
}

}  // namespace

void check_output(const fs::path& output, FileKind written,
                  const std::vector<std::string>& inputs) {
  constexpr std::array kDescriptions = {
      "", "results", "a recording", "a report of doctor's", "a policy", "a program"};
  std::error_code absent;
  for (const std::string& input : inputs) {
    if (fs::equivalent(input, output, absent))
      throw UsageError("the output would replace the input " + input);
    if (written == FileKind::other && has_name_of_run(output) &&
        fs::equivalent(input, fs::absolute(output).parent_path(), absent))
      throw UsageError(fmt::format("{} would count as a run of the input {}; give another name",
                                   output.string(), input));
  }
  if (!OutputFile::would_replace_content(output)) return;
  const FileKind found = kind_of_file(output);
  if (found == FileKind::other || found == written) return;
  throw UsageError(
      fmt::format("the output would replace {}, which holds {}; give another name, or delete it "
                  "first",
                  output.string(), kDescriptions.at(static_cast<std::size_t>(found))));
}

OutputFile open_output(const fs::path& output, FileKind written,
                       const std::vector<std::string>& inputs) {
  check_output(output, written, inputs);
  return OutputFile(output);
}

OutputFile open_page(const fs::path& output, const std::vector<std::string>& inputs) {
  check_output(output, FileKind::other, inputs);
  if (has_name_of_run(output))
    throw UsageError(output.string() + " has the name of a results file, and would hold a page");
  return OutputFile(output);
}

std::vector<std::string> files_named_by(const std::vector<std::string>& command) {
  std::vector<std::string> files = command;
  for (const std::string& word : command) files.push_back(word.substr(word.find('=') + 1));
  return files;
}

std::string write_partial(const OutputFile& file, std::string_view content) {
  if (!OutputFile::would_replace_content(file.path())) {
    file.finish(content);
    return file.path();
  }
  std::string beside = file.path().string() + ".partial";
  OutputFile(beside).finish(content);
  return beside;
}

}  // namespace graphbench
