#include "analysis/compare/row_summary.h"

#include <algorithm>

#include "support/descriptive.h"
#include "support/pattern.h"

namespace graphbench {
namespace {

/// Another project's failure has only a message, whose numbers may differ every time.
std::string cause_of(const Sample& sample) {
  if (!sample.failure.cause.empty()) return sample.failure.cause;
  static const Pattern number("0x[[:xdigit:]]+|[0-9]+");
  return number.replace_all(sample.message, [](std::string_view) { return "N"; });
}

std::optional<Records> find_records(const Series& series, const std::string& counter) {
  std::vector<double> counts;
  std::vector<double> rates;
  std::vector<double> shares;
  for (const Sample& sample : series.samples) {
    const auto count = sample.counters.find(counter);
    if (sample.outcome != Outcome::measured || count == sample.counters.end()) continue;
    counts.push_back(count->second);
    rates.push_back(count->second / std::max(static_cast<double>(sample.iterations), 1.0));
    const auto expected = sample.counters.find(kExpectedPrefix + counter);
    if (expected != sample.counters.end() && expected->second > 0)
      shares.push_back(std::min(count->second / expected->second, 1.0));
  }
  if (counts.empty()) return std::nullopt;
  // The mean share, so that a loss in only some samples shows.
  return Records{median(counts), median(rates),
                 shares.empty() ? std::nullopt : std::optional(mean(shares))};
}

template <typename Value, typename Key = std::identity>
Value lower_median(std::vector<Value> values, Key key = {}) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle, {}, key);
  return *middle;
}

/// Takes the median of the rows' smallest values, then of their next smallest, and so on. Picking
/// one row would not do: its own stall or time of zero would hide the same harm in another.
std::vector<double> typical_values(const std::vector<const RowSummary*>& rows,
                                   std::vector<double> RowSummary::*part) {
  std::vector<std::size_t> sizes(rows.size());
  std::ranges::transform(rows, sizes.begin(),
                         [&](const RowSummary* row) { return (row->*part).size(); });
  std::vector<double> typical(lower_median(sizes));
  for (std::size_t place = 0; place < typical.size(); ++place) {
    std::vector<double> values;
    for (const RowSummary* row : rows) {
      const std::vector<double>& own = row->*part;
      if (!own.empty()) values.push_back(own[(2 * place + 1) * own.size() / (2 * typical.size())]);
    }
    typical[place] = lower_median(std::move(values));
  }
  return typical;
}

}  // namespace

Spread spread_of(const std::vector<double>& sorted) {
  const std::size_t count = sorted.size();
  const std::size_t cut = trimmed_count(count);
  return {sorted[cut], (sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[count - 1 - cut]};
}

void RowSummary::set_readings(Readings values) {
  readings = std::move(values);
  times = p99s = maxima = {};
  for (const Reading& each : readings) {
    times.push_back(each.time_ns);
    if (each.p99_ns > 0) p99s.push_back(each.p99_ns);
    if (each.max_ns > 0) maxima.push_back(each.max_ns);
  }
  for (std::vector<double>* part : {&times, &p99s, &maxima}) std::ranges::sort(*part);
}

RowSummary RowSummary::corrected(const ControlModel& controls) const {
  RowSummary row = *this;
  row.set_readings(controls.corrected(readings));
  return row;
}

RowSummary summarize_row(const Series& series) {
  RowSummary row{.took_turns = series.took_turns(), .is_optional = series.metric.is_optional()};
  row.set_readings(readings_of(series));
  for (const char* counter : {kKernelRecords, kGraphRecords, kApiRecords}) {
    if (const auto records = find_records(series, counter)) row.records[counter] = *records;
  }
  const auto failed = static_cast<unsigned>(series.count(Outcome::failed));
  row.failures = {{failed, failed + static_cast<unsigned>(row.times.size())},
                  series.first_message(Outcome::failed)};
  for (const Sample& sample : series.samples) {
    if (sample.outcome == Outcome::failed)
      row.failures.causes.emplace(cause_of(sample), sample.message);
  }
  return row;
}

RowSummary typical_row(const std::vector<const RowSummary*>& rows) {
  RowSummary typical;
  for (const auto part : {&RowSummary::times, &RowSummary::p99s, &RowSummary::maxima})
    typical.*part = typical_values(rows, part);
  const auto loss = [](const RowSummary* row) {
    double total = 0;
    for (const auto& [counter, records] : row->records)
      total -= records.share.value_or(records.per_iteration);
    return total;
  };
  typical.records = lower_median(rows, loss)->records;
  return typical;
}

}  // namespace graphbench
