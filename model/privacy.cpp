#include "model/privacy.h"

#include <algorithm>
#include <filesystem>

#include "support/credentials.h"
#include "support/errors.h"
#include "support/pattern.h"
#include "support/shell_words.h"
#include "support/strings.h"

namespace graphbench {
namespace {

bool holds_words(const std::string& key) {
  return key == kCommandKey || key == kClientKey || key == kSetupKey || key == kSearchKey;
}

/// Falls back to splitting at spaces, because an edited file may have an unclosed quote.
std::vector<std::string> stored_words(const std::string& line) {
  try {
    return split_words(line);
  } catch (const UsageError&) {
    return split(line, ' ');
  }
}

/// Other facts come from the machine and are compared exactly, so they are not masked.
bool may_hold_users_text(const std::string& key) {
  return !is_recorded_fact(key) || key.starts_with(kVariablePrefix) || key == kNotesKey ||
         key == kIncompleteReasonKey;
}

}  // namespace

void mask_credentials(Run& run) {
  Credentials credentials;
  for (const Context* facts : {&run.context, &run.user_context}) {
    for (const auto& [key, value] : *facts) {
      if (holds_words(key)) credentials.learn_command(stored_words(value));
      if (may_hold_users_text(key)) credentials.learn_variable(key, value);
    }
  }
  for (auto& [key, value] : run.context) {
    if (holds_words(key)) value = credentials.masked_line(value);
    if (may_hold_users_text(key)) value = credentials.masked_value(key, value);
  }
  for (auto& [key, value] : run.user_context) value = credentials.masked_value(key, value);
  for (Series& series : run.series) {
    for (Sample& sample : series.samples) {
      for (std::string* text : {&sample.message, &sample.label}) *text = credentials.masked(*text);
      sample.failure.output = credentials.masked_output(sample.failure.output);
    }
  }
}

std::string command_title(const std::string& command) {
  static const Pattern script(R"(^[^-=:][^=:[:space:]]*\.(py|sh|jl)$)");
  const std::vector<std::string> words = stored_words(command);
  if (words.empty()) return "";
  std::vector<std::string> shown = {std::filesystem::path(words.front()).filename()};
  const auto found = std::find_if(words.begin() + 1, words.end(),
                                  [](const std::string& word) { return script.is_in(word); });
  if (found != words.end()) shown.push_back(std::filesystem::path(*found).filename());
  return join_words(shown);
}

std::string command_identity(const std::string& command) {
  // A real command cannot match this, because a "#" in it is always quoted.
  static const Pattern identity(" # [0-9a-f]{8}$");
  if (command.empty() || identity.is_in(command)) return command;
  return fmt::format("{} # {}", command_title(command), short_digest(command));
}

std::string published_fact(const std::string& key, const std::string& value) {
  return key == kCommandKey || key == kClientKey ? command_identity(value) : value;
}

Context published_facts(Context facts) {
  for (auto& [key, value] : facts) value = published_fact(key, value);
  return facts;
}

Run published(Run run) {
  run.context = published_facts(std::move(run.context));
  for (Series& series : run.series) {
    for (Sample& sample : series.samples) sample.failure.output.clear();
  }
  return run;
}

}  // namespace graphbench
