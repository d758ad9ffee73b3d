#include "analysis/ci/workload.h"

#include <algorithm>
#include <filesystem>

#include "model/privacy.h"
#include "model/replay.h"
#include "support/credentials.h"
#include "support/shell_words.h"
#include "support/strings.h"

namespace graphbench::ci {
namespace {

/// "./prog", "prog" and "$PWD/prog" are one file.
std::string with_relative_paths(std::string word) {
  const std::string here = std::filesystem::current_path().string() + "/";
  for (std::size_t at = 0; (at = word.find(here, at)) != std::string::npos;)
    word.erase(at, here.size());
  return word.starts_with("./") ? word.substr(2) : word;
}

}  // namespace

Workload Workload::derive(const Run& run) {
  constexpr std::size_t kLongestTitle = 40;
  const std::string command = run.fact(kCommandKey);
  std::vector<std::string> parts = split_words(command);
  // A worker is known by its name alone, so that a new build of it is held against the old one.
  if (command.empty()) parts.push_back(std::filesystem::path(run.fact(kExecutableKey)).filename());
  for (std::string& part : parts) part = with_relative_paths(part);
  for (const char* key : {kSuiteKey, kFilterKey, kStatesKey, kGraphChoiceKey})
    parts.push_back(run.fact(key));
  for (const std::string& word : split_words(run.fact(kClientKey)))
    parts.push_back(with_relative_paths(word));
  if (run.context.contains(kColdKey)) parts.emplace_back(kColdKey);
  for (const auto& fact : run.context) {
    if (fact.first.starts_with(kRecordingPrefix)) parts.push_back(fact.first);
  }
  std::vector<std::string> variables;
  for (const std::string& flag : split_words(run.fact(kSetupKey))) {
    if (flag.starts_with("--env=") && !flag.ends_with(fmt::format("={}", kMask)))
      variables.push_back(with_relative_paths(flag));
  }
  const std::string title = command.empty() ? run.fact(kSuiteKey) : command_title(command);
  return {fmt::format("{}-{}", as_file_name(title.substr(0, kLongestTitle)),
                      short_digest(join_words(parts))),
          variables.empty() ? "" : short_digest(join_words(variables))};
}

Workload Workload::of(const Run& run) {
  return run.context.contains(kWorkloadKey) ? parse(run.fact(kWorkloadKey)) : derive(run);
}

Workload Workload::parse(std::string_view text) {
  const std::size_t plus = std::min(text.find('+'), text.size());
  return {as_file_name(std::string(text.substr(0, plus))),
          as_file_name(std::string(text.substr(std::min(plus + 1, text.size()))))};
}

std::string Workload::text() const {
  return variables.empty() ? name : name + "+" + variables;
}

std::string as_file_name(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char each) { return std::isalnum(each) == 0 && each != '-'; }, '_');
  return text;
}

}  // namespace graphbench::ci
