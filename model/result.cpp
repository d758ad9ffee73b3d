#include "model/result.h"

#include <algorithm>

#include "model/name_filter.h"
#include "model/program.h"
#include "support/descriptive.h"
#include "support/strings.h"

namespace graphbench {

std::string Series::name_without_size() const {
  const std::string axis = metric.size_axis();
  const std::string part = fmt::format("/{}:{}", axis, value_in(metric.axes, axis));
  const std::size_t begin = name.rfind(part);
  return begin < name.size() ? std::string(name).erase(begin, part.size()) : name;
}

std::size_t Series::count(Outcome outcome) const {
  return std::ranges::count(samples, outcome, &Sample::outcome);
}

std::string Series::first_message(Outcome outcome) const {
  const auto found = std::ranges::find(samples, outcome, &Sample::outcome);
  return found != samples.end() ? found->message : "";
}

std::vector<double> Series::real_times() const {
  std::vector<double> times;
  for (const Sample& sample : samples) {
    if (sample.outcome == Outcome::measured) times.push_back(sample.real_ns);
  }
  return times;
}

std::optional<double> Series::median_time() const {
  std::vector<double> times = real_times();
  return times.empty() ? std::nullopt : std::optional(median(std::move(times)));
}

std::vector<double> Series::counter(const std::string& key) const {
  std::vector<double> values;
  for (const Sample& sample : samples) {
    const auto found = sample.counters.find(key);
    if (sample.outcome == Outcome::measured && found != sample.counters.end()) {
      values.push_back(found->second);
    }
  }
  return values;
}

std::optional<double> Series::median_counter(const std::string& key) const {
  std::vector<double> values = counter(key);
  return values.empty() ? std::nullopt : std::optional(median(std::move(values)));
}

bool Series::took_turns() const {
  return 2 * counter(kPairCounter).size() > count(Outcome::measured);
}

bool Series::is_of_first_run() const {
  return metric.is_program_case(kFirstRunCase) || metric.is_program_case(kDeviceBytesCase) ||
         metric.is_program_case(kHostBytesCase);
}

std::string Run::fact(const std::string& key) const {
  return value_in(context, key);
}

std::size_t Run::count(Outcome outcome) const {
  std::size_t total = 0;
  for (const Series& each : series) total += each.count(outcome);
  return total;
}

bool Run::is_ours() const {
  return context.contains(kSchemaKey);
}

bool Run::is_complete() const {
  return !context.contains(kCompleteKey) || fact(kCompleteKey) == "true";
}

bool Run::has_outcomes() const {
  return std::ranges::any_of(series, [](const Series& each) {
    return each.count(Outcome::failed) > 0 ||
           (!each.is_of_first_run() && each.count(Outcome::measured) > 0);
  });
}

bool Run::is_filtered_empty() const {
  const NameFilter filter(fact(kFilterKey));
  return count(Outcome::failed) == 0 && std::ranges::none_of(series, [&](const Series& each) {
           return filter.matches(each.name);
         });
}

bool Run::cannot_have(const Metric& metric) const {
  return context.contains(kInterleavedKey) && metric.stage == Stage::startup &&
         metric.gating == Gating::stalls && !metric.is_of_program();
}

Sample phase_sample(const Clocks& took) {
  const auto user = static_cast<double>(took.user);
  const auto system = static_cast<double>(took.system);
  return {
      .real_ns = static_cast<double>(took.wall),
      .cpu_ns = user + system,
      .iterations = 1,
      .counters = {{kUserCounter, user / kMicrosecond}, {kSystemCounter, system / kMicrosecond}}};
}

}  // namespace graphbench
