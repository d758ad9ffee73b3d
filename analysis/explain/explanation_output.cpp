// An explanation as text and as JSON.
#include <algorithm>

#include "analysis/explain/explanation.h"
#include "analysis/formats/json_output.h"
#include "analysis/recording/features.h"
#include "analysis/recording/graph_choice.h"
#include "model/program.h"
#include "model/replay.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

/// A finding in words.
struct FindingText {
  std::string sentence;
  std::size_t nodes = 0;
  std::vector<std::string> kernels;
  std::string advice;
};

/// Such as "the launch call".
std::string row_words(const ExplainedRow& row) {
  static const std::map<std::string, std::string> words = {
      {kInstantiateCase, "the instantiation"},
      {kFirstLaunchCase, "the first launch call"},
      {kUpdateCase, "the update"},
      {kLaunchCallCase, "the launch call"},
      {kRoundTripCase, "the round trip"}};
  return value_in(words, row.which);
}

std::string in_state(const ExplainedRow& row) {
  return row.state == kNoProfiler ? "" : " under " + row.state;
}

/// Cuts a long name at its end, because the function's own name says more than its arguments.
std::string short_kernel_name(std::string name) {
  constexpr std::size_t kLongest = 90;
  if (name.starts_with("void ")) name.erase(0, std::string_view("void ").size());
  return printable(name.size() > kLongest ? name.substr(0, kLongest) + "..." : name);
}

/// Where the feature is most often: the kernels that have it, or those on either side of it.
std::vector<std::string> nearby_kernels(const ExplainedGraph& subject, const Skeleton& skeleton,
                                        const std::vector<std::uint32_t>& places) {
  constexpr std::size_t kShown = 4;
  const auto has_feature = [&](std::uint32_t place) {
    return std::ranges::binary_search(places, place);
  };
  const auto is_kernel = [&](std::uint32_t place) {
    return skeleton.nodes[place].operation.kind == NodeKind::kernel;
  };
  std::map<std::string, std::size_t> counts;
  const auto count = [&](const char* where, std::uint32_t kernel) {
    ++counts[where +
             short_kernel_name(subject.recording.kernel_name(skeleton.nodes[kernel].operation))];
  };
  for (std::uint32_t place = 0; place < skeleton.nodes.size(); ++place) {
    if (has_feature(place) && is_kernel(place)) count("in ", place);
    for (const Edge& edge : skeleton.nodes[place].edges) {
      if (has_feature(place) && !is_kernel(place) && is_kernel(edge.parent))
        count("after ", edge.parent);
      if (has_feature(edge.parent) && !is_kernel(edge.parent) && is_kernel(place))
        count("before ", place);
    }
  }
  std::vector<std::pair<std::string, std::size_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
  sorted.resize(std::min(sorted.size(), kShown));
  std::vector<std::string> lines;
  lines.reserve(sorted.size());
  for (const auto& [where, times] : sorted) lines.push_back(fmt::format("{} {}", times, where));
  return lines;
}

FindingText describe(const Explanation& explanation, const Explanation::Finding& finding,
                     const ExplainedGraph& subject) {
  const Skeleton skeleton = subject.recording.skeleton(subject.graph);
  const ExplainedRow& row = *finding.row;
  const Effect& effect = *finding.effect;
  FindingText text{.advice =
                       "No one feature is shown to cause this. Either each of several is enough, "
                       "or more rounds will tell which."};
  std::string cause = "the features together";
  for (const Feature* feature : features_of(skeleton)) {
    if (feature->name != effect.feature) continue;
    const std::vector<std::uint32_t> places = feature->find(skeleton);
    text = {"", places.size(), nearby_kernels(subject, skeleton, places),
            std::string(feature->advice)};
    cause = counted(places.size(), feature->noun) + std::string(feature->detail);
  }
  if (explanation.has_two_sides) {
    text.sentence =
        fmt::format("The regression of {}{} needs {}: b is {}, and {} without", row_words(row),
                    in_state(row), cause, change_text(row.ratio), change_text(effect.ratio));
  } else {
    text.sentence = fmt::format("{} {} {} of {}'s {}{}", cause, text.nodes == 1 ? "costs" : "cost",
                                duration_text(*row.whole_ns - effect.without_ns), row_words(row),
                                duration_text(*row.whole_ns), in_state(row));
  }
  return text;
}

std::string findings_text(const Explanation& explanation, const ExplainedGraph& subject) {
  std::string text;
  std::set<std::string> advised;
  int rank = 0;
  for (const Explanation::Finding& finding : explanation.findings()) {
    const FindingText words = describe(explanation, finding, subject);
    text += fmt::format("{}. {}.\n", ++rank, words.sentence);
    if (!advised.insert(finding.effect->feature).second) continue;
    for (const std::string& line : words.kernels) text += "     " + line + "\n";
    text += "   " + words.advice + "\n";
  }
  for (const ExplainedRow& row : explanation.rows) {
    if (!row.failure_needs.empty()) {
      text += fmt::format("{}. {}{} fails in every round, and never without: {}.\n", ++rank,
                          row.which, in_state(row), list_text(row.failure_needs));
    }
    if (row.has_regressed && std::ranges::none_of(row.effects, &Effect::is_finding)) {
      text += fmt::format("{}. No feature is shown to be needed for the regression of {}{}.\n",
                          ++rank, row_words(row), in_state(row));
    }
  }
  if (!text.empty()) return text;
  if (!explanation.has_enough_rounds) return "Too few rounds were measured: a finding needs 5.\n";
  return explanation.has_two_sides ? "No row has regressed, so there is nothing to explain.\n"
                                   : "No feature costs more than noise can explain.\n";
}

/// A column for each case, and a line for each feature.
std::string effects_table(const Explanation& explanation, const std::string& state,
                          const ExplainedGraph& subject) {
  std::vector<std::string> features;
  for (const Feature* feature : features_of(subject.recording.skeleton(subject.graph)))
    features.emplace_back(feature->name);
  if (features.size() > 1) features.emplace_back(kAllFeatures);
  std::vector<Cells> lines = {{""}, {"the whole graph"}};
  for (const std::string& feature : features) lines.push_back({"without " + feature});
  const auto cell = [&](double time, double ratio, bool is_marked) {
    return (is_marked ? "* " : "") +
           (explanation.has_two_sides ? fmt::format("{:.2f}x", ratio) : duration_text(time));
  };
  for (const ExplainedRow& row : explanation.rows) {
    if (row.state != state) continue;
    lines[0].push_back(row.which);
    lines[1].push_back(row.whole_ns ? cell(*row.whole_ns, row.ratio, row.has_regressed)
                                    : "no time");
    for (std::size_t index = 0; index < features.size(); ++index) {
      const auto effect = std::ranges::find(row.effects, features[index], &Effect::feature);
      lines[index + 2].push_back(effect != row.effects.end()
                                     ? cell(effect->without_ns, effect->ratio, effect->is_finding)
                                     : "");
    }
  }
  return fmt::format("\n{}, profiler: {} (* is beyond noise)\n{}",
                     explanation.has_two_sides ? "b over a" : "Medians", printable(state),
                     indented_table(lines, "l"));
}

std::string program_times_text(const ExplainedGraph& subject) {
  std::vector<std::string> times;
  for (const char* which :
       {kInstantiateCase, kFirstLaunchCase, kUpdateCase, kLaunchCallCase, kDeviceTimeCase}) {
    const auto found = subject.graph.measured_ns.find(which);
    if (found != subject.graph.measured_ns.end())
      times.push_back(fmt::format("{} {}", which, duration_text(found->second)));
  }
  if (times.empty()) return "";
  return fmt::format("\nIn the program, as it was recorded on {}:\n  {}\n",
                     printable(value_in(subject.recording.source, kGpuNameKey)), list_text(times));
}

}  // namespace

std::string explanation_text(const Explanation& explanation, const ExplainedGraph& subject) {
  std::string text = fmt::format("{}, graph {}: {}\n\n{}", subject.name, subject.graph.number,
                                 nodes_text(subject.recording.skeleton(subject.graph)),
                                 findings_text(explanation, subject));
  std::set<std::string> shown;
  for (const ExplainedRow& row : explanation.rows) {
    if (shown.insert(row.state).second) text += effects_table(explanation, row.state, subject);
  }
  return text + program_times_text(subject);
}

std::string explanation_json(const Explanation& explanation, const ExplainedGraph& subject) {
  const auto effect_json = [&](const Effect& effect) {
    OutputJson json = {{"feature", effect.feature},
                       {"without_ns", effect.without_ns},
                       {"finding", effect.is_finding}};
    if (explanation.has_two_sides) json["ratio"] = effect.ratio;
    return json;
  };
  const auto row_json = [&](const ExplainedRow& row) {
    OutputJson json = {
        {"case", row.which}, {"profiler", row.state}, {"whole_ns", or_null(row.whole_ns)}};
    if (explanation.has_two_sides)
      json.update({{"ratio", row.ratio}, {"regressed", row.has_regressed}});
    json["failure_needs"] = row.failure_needs;
    json["effects"] = list_of(row.effects, effect_json);
    return json;
  };
  const auto finding_json = [&](const Explanation::Finding& finding) {
    const FindingText words = describe(explanation, finding, subject);
    return OutputJson{{"text", words.sentence},         {"feature", finding.effect->feature},
                      {"nodes", words.nodes},           {"case", finding.row->which},
                      {"profiler", finding.row->state}, {"share", finding.share},
                      {"kernels", words.kernels},       {"advice", words.advice}};
  };
  return json_document({{"recording", subject.name},
                        {"graph", subject.graph.number},
                        {"findings", list_of(explanation.findings(), finding_json)},
                        {"rows", list_of(explanation.rows, row_json)}});
}

}  // namespace graphbench
