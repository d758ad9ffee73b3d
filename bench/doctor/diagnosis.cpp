#include "bench/doctor/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bench/doctor/causes.h"
#include "model/phases.h"
#include "support/strings.h"

namespace graphbench::doctor {
namespace {

struct Check {
  const char* cause;
  Conclusion (*conclude)(const SlowPhases&);
};

constexpr std::array kChecks = {Check{"persistence", check_persistence},
                                Check{"idle_gpu", check_idle_gpu},
                                Check{"runtime_suspend", check_runtime_suspend},
                                Check{"slow_gpu", check_slow_gpu},
                                Check{"gpu_count", check_gpu_count},
                                Check{"gsp", check_gsp},
                                Check{"confidential_computing", check_confidential_computing},
                                Check{"jit", check_jit},
                                Check{"jit_cache", check_jit_cache},
                                Check{"eager_loading", check_eager_loading},
                                Check{"connections", check_connections},
                                Check{"mps", check_mps},
                                Check{"preload", check_preload},
                                Check{"concurrent_starts", check_concurrent_starts},
                                Check{"host_memory", check_memory},
                                Check{"cold_files", check_cold_files},
                                Check{"straggler", check_straggler},
                                Check{"lost_gpu", check_lost_gpu}};

void add_causes(const SlowPhases& slow_phases, Diagnosis& diagnosis) {
  for (const Check& check : kChecks) {
    Conclusion conclusion = check.conclude(slow_phases);
    if (auto* finding = std::get_if<Finding>(&conclusion)) {
      finding->cause = check.cause;
      diagnosis.findings.push_back(std::move(*finding));
    }
    // With nothing slow there is nothing to rule out.
    if (slow_phases.stalls.empty()) continue;
    if (const auto* out = std::get_if<RuledOut>(&conclusion))
      diagnosis.ruled_out.push_back({check.cause, out->why});
    if (const auto* open = std::get_if<NotRuledOut>(&conclusion))
      diagnosis.not_ruled_out.push_back({check.cause, open->why});
  }
}

std::string advice_for(const Evidence& evidence, const Stall& stall) {
  if (stall.pattern == Stall::Pattern::first_only) {
    return "Run doctor again after the machine has been idle. A kernel module that is not yet "
           "loaded, or a GPU that sleeps, slows only a first start";
  }
  if (!evidence.command.empty() && stall.phase == kModulePhase)
    return "Profile the program's start, to see which modules it loads";
  if (is_mostly_asleep(stall.took) && !evidence.machine.unread.contains(kThreadStackKey))
    return "Send --bundle=FILE, which has the kernel stacks, to the vendor";
  if (is_mostly_asleep(stall.took))
    return "Run doctor as root, so that it can read kernel stacks and Xids, and send --bundle=FILE "
           "to the vendor";
  return "Record a slow start with 'perf record -a -g' to see where the CPU time goes, and send "
         "that with --bundle=FILE to the vendor. Try another driver branch";
}

/// A suspected cause is kept only if no experiment explains the stall. A stall with neither a shown
/// nor a suspected cause gets a finding of cause "unknown".
void add_unexplained(const SlowPhases& slow_phases, Diagnosis& diagnosis) {
  const Evidence& evidence = slow_phases.evidence;
  for (const Stall& stall : slow_phases.stalls) {
    const auto is_about_it = [&](const Finding& finding, Basis basis) {
      return finding.basis == basis && std::ranges::count(finding.phases, stall.phase) > 0;
    };
    Nanoseconds explained = 0;
    for (const Finding& finding : diagnosis.findings)
      explained += is_about_it(finding, Basis::shown) ? finding.lost : 0;
    const Nanoseconds left = stall.took.wall - explained;
    if (explained > 0 && left <= std::max(evidence.slow, stall.took.wall / 4)) {
      for (const Finding& finding : diagnosis.findings) {
        if (is_about_it(finding, Basis::suspected))
          diagnosis.not_ruled_out.push_back({finding.cause, finding.evidence.front()});
      }
      std::erase_if(diagnosis.findings,
                    [&](const Finding& finding) { return is_about_it(finding, Basis::suspected); });
    } else if (std::ranges::none_of(diagnosis.findings, [&](const Finding& finding) {
                 return is_about_it(finding, Basis::suspected);
               })) {
      diagnosis.findings.push_back({"unknown",
                                    Basis::unknown,
                                    "The time is " + stall_summary(evidence, stall),
                                    left,
                                    stall_evidence(evidence, stall),
                                    advice_for(evidence, stall),
                                    {stall.phase}});
    }
  }
}

/// Gives a finding for each way in which plain starts failed. A time-out in a slow phase is left
/// out, because it is reported as a stall.
std::vector<Finding> explain_failures(const SlowPhases& slow_phases) {
  std::vector<Finding> findings;
  const auto add = [&](Finding finding) {
    if (std::ranges::count(findings, finding.cause, &Finding::cause) == 0)
      findings.push_back(std::move(finding));
  };
  for (const Start* start : plain_starts(slow_phases.evidence, true)) {
    const std::vector<AuditFinding>& of_start = start->audit.start_findings;
    const auto fork = std::ranges::find(of_start, kForkFinding, &AuditFinding::kind);
    if (fork != of_start.end()) {
      add(finding_of(*fork));
      continue;
    }
    const std::optional<Failure>& failure = start->failure;
    if (!failure || failure->kind == Failure::Kind::interrupted ||
        failure->kind == Failure::Kind::unsupported)
      continue;
    if (failure->kind == Failure::Kind::timeout &&
        slow_phases.stall_in({failure->phase}) != nullptr)
      continue;
    add(explain_failure(slow_phases.evidence, *start));
  }
  std::ranges::stable_sort(findings, {}, &Finding::basis);
  return findings;
}

std::string age_text(Nanoseconds age) {
  constexpr Nanoseconds kMinute = 60 * kSecond;
  constexpr Nanoseconds kHour = 60 * kMinute;
  if (age >= 48 * kHour) return counted(age / (24 * kHour), "day");
  if (age >= 2 * kHour) return counted(age / kHour, "hour");
  return age >= 2 * kMinute ? counted(age / kMinute, "minute") : counted(age / kSecond, "second");
}

void add_xid_notes(const Evidence& evidence, std::vector<std::string>& notes) {
  std::map<std::pair<std::string, int>, std::pair<std::size_t, Nanoseconds>> old;
  for (const OldXid& each : evidence.machine.old_xids) {
    auto& [count, age] = old[{each.xid.pci_address, each.xid.code}];
    age = count++ == 0 ? each.age : std::min(age, each.age);
  }
  for (const auto& [which, when] : old) {
    notes.push_back(
        fmt::format("Xid {} on GPU {} was logged {}, last about {} ago. That was before these "
                    "starts, so it is not blamed",
                    which.second, which.first, counted(when.first, "time"), age_text(when.second)));
  }
  for (const Start& start : evidence.starts) {
    if (!start.xids.empty())
      notes.push_back(fmt::format("logged during the start '{}': {}",
                                  experiment_name(start.experiment), start.xids.front().text));
  }
}

/// Without a second run, a cold start cannot be told from one that is always slow.
void add_second_run_note(const Evidence& evidence, std::vector<std::string>& notes) {
  if (std::ranges::count(evidence.not_tried, Experiment::again) == 0 ||
      plain_starts(evidence).size() > 1 || !evidence.starts.front().is_timed())
    return;
  notes.push_back(fmt::format(
      "--budget left no time for a second start, which shows whether only the first is slow. The "
      "first took {}, so give over {} s",
      time_text(evidence.starts.front().lasted), 2 * evidence.starts.front().lasted / kSecond + 5));
}

std::vector<std::string> make_notes(const Evidence& evidence) {
  std::vector<std::string> notes;
  if (!evidence.cut_short.empty())
    notes.push_back("the examination is incomplete: " + evidence.cut_short);
  if (evidence.starts.empty()) return notes;
  const Start& first = evidence.starts.front();
  if (first.facts.contains(kUnobservedKey)) notes.push_back(first.facts.at(kUnobservedKey));
  for (const Start* start : plain_starts(evidence, true)) {
    if (start->experiment != Experiment::again && start->failure &&
        start->failure->kind == Failure::Kind::unsupported)
      notes.push_back("graphbench's own start cannot run here: " + start->failure->detail);
  }
  add_second_run_note(evidence, notes);
  notes.insert(notes.end(), first.audit.notes.begin(), first.audit.notes.end());
  for (const auto& [key, error] : evidence.machine.facts) {
    if (key.starts_with(kForbiddenGpuPrefix))
      notes.push_back(fmt::format("this job may not open GPU {}, so it was not examined",
                                  key.substr(key.rfind('_') + 1)));
  }
  if (const Clocks exit = first.time_in(kExitPhase); exit.wall > evidence.slow) {
    notes.push_back(fmt::format("the first process took {} to exit", time_text(exit.wall)));
  }
  for (const Context& gpu : evidence.machine.gpus) {
    const std::string others = value_in(gpu, kOtherProcessesKey);
    // Under MPS the server always uses the GPU, so that is not worth a note.
    if (!others.empty() && others != kEmptyList && evidence.machine.fact(kMpsKey) != "enabled") {
      notes.push_back(
          fmt::format("GPU {} is in use ({}), so a start on an idle GPU may take longer than these",
                      value_in(gpu, kGpuAddressKey), others));
    }
  }
  add_xid_notes(evidence, notes);
  return notes;
}

Health health_of(const Evidence& evidence, const Diagnosis& diagnosis) {
  const Starts plain = plain_starts(evidence, true);
  const auto lacks_gpu = [](const Start* start) {
    return start->failure && (start->failure->kind == Failure::Kind::no_driver ||
                              start->failure->kind == Failure::Kind::no_gpu);
  };
  if (std::ranges::any_of(plain, lacks_gpu)) return Health::no_gpu;
  if (!diagnosis.findings.empty()) return Health::problem;
  // A program whose cuInit was not seen cannot be called healthy.
  const bool is_seen =
      !plain.empty() && !plain.front()->failure && plain.front()->has_phase(kCuInitPhase);
  const bool was_cut = std::ranges::any_of(plain, [](const Start* start) {
    return start->failure && start->failure->kind == Failure::Kind::interrupted;
  });
  return is_seen && !was_cut && evidence.cut_short.empty() ? Health::healthy : Health::incomplete;
}

}  // namespace

Diagnosis diagnose(const Evidence& evidence) {
  Diagnosis diagnosis{.notes = make_notes(evidence)};
  if (!evidence.starts.empty()) {
    const SlowPhases slow_phases{evidence, find_stalls(evidence)};
    add_causes(slow_phases, diagnosis);
    add_findings_of_program(evidence, diagnosis.findings);
    add_unexplained(slow_phases, diagnosis);
    std::ranges::stable_sort(diagnosis.findings, std::greater(), &Finding::lost);
    const std::vector<Finding> failures = explain_failures(slow_phases);
    diagnosis.findings.insert(diagnosis.findings.begin(), failures.begin(), failures.end());
  }
  diagnosis.health = health_of(evidence, diagnosis);
  return diagnosis;
}

std::string_view basis_name(Basis basis) {
  constexpr std::array<std::string_view, 3> kNames = {"shown", "suspected", "unknown"};
  return kNames.at(static_cast<std::size_t>(basis));
}

std::string_view health_name(Health health) {
  constexpr std::array<std::string_view, 4> kNames = {"healthy", "problem", "no_gpu", "incomplete"};
  return kNames.at(static_cast<std::size_t>(health));
}

}  // namespace graphbench::doctor
