#include "analysis/report/redaction.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "model/program.h"
#include "model/replay.h"
#include "support/pattern.h"
#include "support/strings.h"

namespace graphbench::report {
namespace {

bool is_in_word(const std::string& text, std::size_t at) {
  return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

void replace_word(std::string& text, const std::string& word, const std::string& stand_in) {
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos;) {
    const bool is_whole =
        (at == 0 || !is_in_word(text, at - 1)) && !is_in_word(text, at + word.size());
    if (is_whole) text.replace(at, word.size(), stand_in);
    at += is_whole ? stand_in.size() : 1;
  }
}

/// A CUDA library's file name is kept, because it holds the version. Any other path is private.
std::string library_name(std::string_view path) {
  static const Pattern library(R"((^|/)(libcu(da|pti)\.so[.0-9]*)[ '"),]*$)");
  const Pattern::Match match = library.find(path);
  return match.empty() ? "<path>" : std::string(match[2]);
}

/// Cuts a line at its first path. The rest of the line goes too, because nothing shows where a path
/// with spaces ends.
std::string up_to_first_path(const std::string& line) {
  static const Pattern harmless(
      R"(^[('"]?([A-Z][[:alnum:]]*/[^/].*/profiler:|/(dev/(kmsg|nvidia)|proc/|sys/)))");
  std::size_t begin = 0;
  for (const std::string& word : split(line, ' ')) {
    if (word.find_first_of("/~") != std::string::npos && !harmless.is_in(word)) {
      const std::size_t name = word.substr(0, word.find_first_of("/~")).find_last_of("=('\"") + 1;
      return line.substr(0, begin + name) + library_name(line.substr(begin));
    }
    begin += word.size() + 1;
  }
  return line;
}

/// Those of graphbench's own facts that hold only numbers, or its own words.
bool is_plain_own_fact(std::string_view key) {
  static const std::set<std::string_view> keys = {kSchemaKey,
                                                  kCompleteKey,
                                                  kIncompleteReasonKey,
                                                  kSuiteKey,
                                                  kStatesKey,
                                                  kColdKey,
                                                  kReadyKey,
                                                  kGraphChoiceKey,
                                                  kInterleavedKey,
                                                  kFirstLookKey,
                                                  kComparisonsKey,
                                                  kUnloadableKey,
                                                  kStepsKey,
                                                  kCommitKey,
                                                  kSeedKey,
                                                  "graphbench_version",
                                                  "graphbench_rounds",
                                                  "graphbench_seconds",
                                                  "graphbench_worker_seconds",
                                                  "graphbench_runner_cpu_seconds",
                                                  "graphbench_runner_peak_kib"};
  return keys.contains(key);
}

/// CUDA's own settings bear on the figures. Any other variable may hold anything.
bool is_cuda_setting(const std::string& key, const std::string& value) {
  static const Pattern name("^env_(CUDA|CUPTI)_[A-Z_]+$");
  static const Pattern setting("^([0-9][0-9,.]*|EAGER|LAZY|DEFAULT|PCI_BUS_ID|FASTEST_FIRST)?$");
  return name.is_in(key) && setting.is_in(value);
}

}  // namespace

std::string without_names(std::string text, const Context& names) {
  // Reverse order tries a longer name before its prefix, such as a full domain name before the
  // host's.
  std::for_each(names.rbegin(), names.rend(), [&](const auto& name) {
    if (!name.first.empty()) replace_word(text, name.first, name.second);
  });
  static const Pattern home("/home/[-._[:alnum:]]{1,64}");
  return home.replace_all(text, [](std::string_view) { return "/home/<user>"; });
}

void Redactor::learn_names(const Context& facts) {
  // Pooled runs list their hosts with bars between.
  for (const std::string& each : split(value_in(facts, kHostNameKey), '|')) {
    const std::string host(trimmed(each));
    if (names_.contains(host)) continue;
    names_[host] = fmt::format("host-{}", ++hosts_);
    names_.emplace(host.substr(0, host.find('.')), names_[host]);
  }
  static const Pattern owner("/(home|Users|users)/([-._[:alnum:]]{1,64})");
  for (const auto& each : facts) {
    if (const Pattern::Match match = owner.find(each.second); !match.empty())
      names_.emplace(match[2], "<user>");
  }
}

std::string Redactor::sentence(const std::string& text) {
  static const Pattern uuid("[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}");
  static const Pattern process_in_xid("name=[^,]*");
  if (text.empty()) return text;
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines)
    line = up_to_first_path(
        process_in_xid.replace_all(line, [](std::string_view) { return "name=<process>"; }));
  const auto number_of = [&](std::string_view found) {
    return uuids_.emplace(found, std::to_string(uuids_.size() + 1)).first->second;
  };
  return without_names(uuid.replace_all(fmt::to_string(fmt::join(lines, "\n")), number_of), names_);
}

std::string Redactor::notes(const std::string& lines) {
  // Only these notes are kept. Others may name files and folders, and a name with no "/" cannot be
  // recognised.
  static const Pattern about_the_machine(
      "^(a longer loop |the GPU |other processes |the driver |a start took |NVML |"
      "the sides |--budget |graphs after |the ranks have |the program has no step: no loop |"
      "only the first |[^ ]+ was stopped after )");
  std::vector<std::string> kept = split(lines, '\n');
  for (std::string& line : kept) line = about_the_machine.is_in(line) ? sentence(line) : kRedacted;
  return fmt::to_string(fmt::join(kept, "\n"));
}

std::optional<std::string> Redactor::fact(const std::string& key, const std::string& value) {
  static const Pattern digest("^[0-9a-f]{8}$");
  // The key is kept, because reports use it to tell that the run is of a program.
  if (key == kCommandKey) return kRedacted;
  if (key == kNotesKey) return notes(value);
  if (key == kDriverLibraryKey || key == kCuptiLibraryKey) {
    std::vector<std::string> pooled = split(value, '|');
    for (std::string& path : pooled) path = library_name(path);
    return fmt::to_string(fmt::join(pooled, " | "));
  }
  // A filter is made of row names, which are not redacted either.
  if (key == kFilterKey || is_cuda_setting(key, value) ||
      (key.starts_with(kRecordingPrefix) && digest.is_in(value)))
    return value;
  if (key == kDateKey) return without_names(value, names_);
  if (is_machine_fact(key) || is_plain_own_fact(key)) return sentence(value);
  return std::nullopt;
}

Sample Redactor::redacted(const Sample& sample) {
  return {.outcome = sample.outcome,
          .real_ns = sample.real_ns,
          .cpu_ns = sample.cpu_ns,
          .iterations = sample.iterations,
          .counters = sample.counters,
          .label = sample.label == "PTX JIT" || sample.label == kStoppedLabel ? sample.label : "",
          .message = sentence(sample.message),
          .failure = {.phase = sentence(sample.failure.phase),
                      .cause = sentence(sample.failure.cause),
                      .output = sample.failure.output.empty() ? "" : kRedacted,
                      .xids = sentence(sample.failure.xids)},
          .run = sample.run};
}

Run Redactor::redacted(const Run& run) {
  learn_names(run.context);
  Run copy{.processor = run.processor};
  for (const auto& [key, value] : run.context) {
    if (const std::optional<std::string> shared = fact(key, value)) copy.context[key] = *shared;
  }
  // A caveat is cut at its colon, because file names follow it.
  for (const std::string& caveat : run.caveats)
    copy.caveats.push_back(sentence(caveat.substr(0, caveat.find(": "))));
  if (!run.failed_attempt.empty()) copy.failed_attempt = "a later run measured nothing";
  for (const Series& series : run.series) {
    Series& kept = copy.series.emplace_back(
        Series{.name = series.name, .metric = series.metric, .graph = {series.graph.fingerprint}});
    for (const Sample& sample : series.samples) kept.samples.push_back(redacted(sample));
  }
  return copy;
}

}  // namespace graphbench::report
