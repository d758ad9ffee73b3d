#include "bench/schedule/stopping.h"

#include <fmt/format.h>

#include <set>

#include "support/display.h"

namespace graphbench::runner {
namespace {

using protocol::Row;

// One slow start may be a GPU waking up, and one time-out may be chance.
constexpr int kRepeated = 2;

std::optional<Stop> give_up(const std::string& why, std::string_view advice = "") {
  return Stop{Stop::Kind::given_up,
              fmt::format("{}, so the remaining rounds were cut{}", why, advice)};
}

/// A row that is skipped at its first try is not tried again.
class SkipRule : public StoppingRule {
 public:
  void observe(const Job& /*job*/, const JobResult& result) override {
    for (const auto& [name, sample] : result.samples) first_outcomes_.emplace(name, sample.outcome);
  }

  [[nodiscard]] std::optional<Stop> stops(const Row& row) const override {
    const auto first = first_outcomes_.find(row.name);
    if (first == first_outcomes_.end() || first->second != Outcome::skipped) return std::nullopt;
    return Stop{};
  }

 private:
  std::map<std::string, Outcome> first_outcomes_;
};

/// Stops a row after three GPU faults. That is proof enough, and a fault may disturb others who use
/// the GPU.
class GpuFaultRule : public StoppingRule {
 public:
  void begin_round(int /*round*/) override { before_round_ = faults_; }

  void observe(const Job& job, const JobResult& result) override {
    if (!result.has_failed() || !result.failure->is_gpu_fault()) return;
    std::set<std::string> subjects;
    for (const Row& row : job.rows) {
      const auto sample = result.samples.find(row.name);
      if (sample != result.samples.end() && sample->second.outcome == Outcome::failed)
        subjects.insert(subject_of(row));
    }
    faults_.insert(subjects.begin(), subjects.end());
  }

  [[nodiscard]] std::optional<Stop> stops(const Row& row) const override {
    constexpr std::size_t kMost = 3;
    if (before_round_.count(subject_of(row)) < kMost) return std::nullopt;
    return Stop{Stop::Kind::noted,
                fmt::format("{} was stopped after {} GPU faults", subject_of(row), kMost)};
  }

 private:
  /// Under nsys a fault may come in any row of a process, so those rows are counted together.
  static std::string subject_of(const Row& row) {
    const bool is_pooled = is_nsys_state(row.state) && row.isolation == protocol::Isolation::shared;
    return is_pooled ? "the state " + row.state : row.name;
  }

  std::multiset<std::string> faults_;
  std::multiset<std::string> before_round_;
};

/// Nobody should wait half an hour to learn that starts are slow, or that they hang.
class LostTimeRule : public StoppingRule {
 public:
  explicit LostTimeRule(Nanoseconds phase_timeout) : phase_timeout_(phase_timeout) {}

  // Slow starts count only from the next round, so that the current one finishes and every row has
  // a sample.
  void begin_round(int /*round*/) override { slow_before_round_ = slow_starts_; }

  void observe(const Job& /*job*/, const JobResult& result) override {
    const bool timed_out = result.failed_by(Failure::Kind::timeout);
    const bool start_timed_out = timed_out && result.failed_in_startup();
    start_timeouts_in_a_row_ = start_timed_out ? start_timeouts_in_a_row_ + 1 : 0;
    if (timed_out) lost_ += phase_timeout_;
    if (result.startup_time() <= kSlowStart) return;
    ++slow_starts_;
    if (!start_timed_out) lost_ += result.startup_time();
  }

  [[nodiscard]] std::optional<Stop> stops(const Row& /*row*/) const override {
    if (start_timeouts_in_a_row_ >= kRepeated) {
      return give_up("two starts in a row timed out",
                     "; a longer --timeout=SECONDS would show whether they ever finish");
    }
    if (lost_ >= std::max(600 * kSecond, 5 * phase_timeout_))
      return give_up("slow starts and time-outs took " + duration_text(static_cast<double>(lost_)));
    if (slow_before_round_ < kRepeated) return std::nullopt;
    return give_up(
        fmt::format("{} starts took over {} s", slow_before_round_, kSlowStart / kSecond));
  }

 private:
  Nanoseconds phase_timeout_;
  Nanoseconds lost_ = 0;
  int slow_starts_ = 0;
  int slow_before_round_ = 0;
  int start_timeouts_in_a_row_ = 0;
};

class RowTimeoutRule : public StoppingRule {
 public:
  void observe(const Job& /*job*/, const JobResult& result) override {
    for (const auto& [name, sample] : result.samples) {
      if (sample.failure.kind == Failure::Kind::timeout) timed_out_.insert(name);
    }
  }

  [[nodiscard]] std::optional<Stop> stops(const Row& row) const override {
    if (timed_out_.count(row.name) < kRepeated) return std::nullopt;
    return Stop{Stop::Kind::given_up,
                "rows that timed out twice were cut from the remaining rounds"};
  }

 private:
  std::multiset<std::string> timed_out_;
};

}  // namespace

std::vector<std::unique_ptr<StoppingRule>> variant_rules(Nanoseconds phase_timeout) {
  std::vector<std::unique_ptr<StoppingRule>> rules;
  rules.push_back(std::make_unique<SkipRule>());
  rules.push_back(std::make_unique<GpuFaultRule>());
  rules.push_back(std::make_unique<LostTimeRule>(phase_timeout));
  rules.push_back(std::make_unique<RowTimeoutRule>());
  return rules;
}

}  // namespace graphbench::runner
