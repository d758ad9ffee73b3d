#pragma once

#include <functional>

#include "bench/doctor/diagnosis.h"
#include "bench/doctor/experiment_plan.h"

namespace graphbench::test {

/// A made-up machine on which starts take no real time. It is healthy until told otherwise.
class SimulatedMachine : public doctor::ExperimentRunner {
 public:
  explicit SimulatedMachine(int gpus = 1);

  /// Examines it, with `ail` changing each healthy start.
  doctor::Diagnosis diagnose(const std::function<void(doctor::Start&)>& ail);

  doctor::Start start(doctor::Experiment experiment, const std::vector<int>& gpus) override;
  doctor::Machine survey() override { return machine; }
  void announce_runs(int most, Nanoseconds /*each*/) override { announced.push_back(most); }
  Nanoseconds time_left() override { return budget - spent; }

  void set_on_every_gpu(const std::string& key, const std::string& value);

  doctor::Machine machine;
  doctor::Evidence evidence;
  Nanoseconds budget = 600 * kSecond;
  Nanoseconds spent = 0;
  std::vector<int> announced;

 private:
  std::function<void(doctor::Start&)> ail_;
};

enum class Spent { user, system, asleep };

void delay(doctor::Start& start, const std::string& phase, double seconds, Spent how);

}  // namespace graphbench::test
