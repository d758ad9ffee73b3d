#include "analysis/compare/row_summary.h"

#include <algorithm>

#include "support/clock.h"
#include "support/descriptive.h"
#include "support/pattern.h"

namespace graphbench {
namespace {

std::vector<double> sorted_times(std::vector<double> values, double unit_ns = 1) {
  for (double& value : values) value *= unit_ns;
  std::ranges::sort(values);
  return values;
}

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

template <typename Key>
const RowSummary& middle_by(std::vector<const RowSummary*> rows, Key key) {
  const auto middle = rows.begin() + (std::ssize(rows) - 1) / 2;
  std::ranges::nth_element(rows, middle, {}, [&](const RowSummary* row) { return key(*row); });
  return **middle;
}

}  // namespace

Spread spread_of(const std::vector<double>& sorted) {
  const std::size_t count = sorted.size();
  const std::size_t cut = trimmed_count(count);
  return {sorted[cut], (sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[count - 1 - cut]};
}

RowSummary summarize_row(const Series& series) {
  RowSummary row{sorted_times(series.real_times()),
                 sorted_times(series.counter(kP99Counter), kMicrosecond),
                 sorted_times(series.counter(kMaxCounter), kMicrosecond)};
  for (const char* counter : {kKernelRecords, kGraphRecords, kApiRecords}) {
    if (const auto records = find_records(series, counter)) row.records[counter] = *records;
  }
  row.took_turns = series.took_turns();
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
  for (const auto part : {&RowSummary::times, &RowSummary::p99s, &RowSummary::maxima}) {
    typical.*part = middle_by(rows,
                              [&](const RowSummary& row) {
                                return (row.*part).empty() ? 0 : spread_of(row.*part).high;
                              }).*
                    part;
  }
  typical.records = middle_by(rows, [](const RowSummary& row) {
                      double total = 0;
                      for (const auto& [counter, records] : row.records)
                        total -= records.share.value_or(records.per_iteration);
                      return total;
                    }).records;
  return typical;
}

}  // namespace graphbench
