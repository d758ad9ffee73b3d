#include "analysis/audit/start_findings.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/audit/cache_savings.h"
#include "analysis/audit/fixes.h"
#include "model/compilers.h"
#include "support/display.h"
#include "support/pattern.h"
#include "support/strings.h"

namespace graphbench::audit {
namespace {

using trace::LoggedCall;

bool is_worth_a_finding(double lost, const StartAccount& account) {
  constexpr double kLeastShareOfStart = 0.05;
  return lost >= std::max(kLeastShareOfStart * account.total(), 100.0 * kMillisecond);
}

/// Some calls of the start, in the process that spends longest in them.
struct StartCalls {
  const trace::ProcessSummary* process = nullptr;
  Sites sites;
  std::uint64_t count = 0;
  double time = 0;
  double bytes = 0;
};

class StartExamination {
 public:
  StartExamination(const Evidence& evidence, const FindSourceLines& find_lines)
      : evidence_(evidence),
        find_lines_(find_lines),
        end_(trace::end_of_start(evidence.run()).moment),
        audit_{.start = trace::account_for_start(evidence.run())} {}

  Audit finish() {
    add_fork();
    for (const StartDetail& compiler : audit_.start.find(StartPart::compiling).details)
      add_jit(compiler);
    add_pinning();
    add_capture_pauses();
    add_unused_graphs();
    std::ranges::stable_sort(audit_.start_findings, std::greater(), &AuditFinding::lost);
    if (const std::optional<WarmStart>& warm = evidence_.warm_start) {
      audit_.warm_start = warm->account;
      audit_.caches = cache_savings(audit_.start, *warm);
    }
    if (const std::string& problem = evidence_.run().host.problem; !problem.empty())
      audit_.notes.push_back("the start's Python could not be read: " + problem);
    audit_.notes.insert(audit_.notes.end(), evidence_.notes.begin(), evidence_.notes.end());
    return std::move(audit_);
  }

 private:
  template <typename IsWanted>
  [[nodiscard]] StartCalls find_calls(IsWanted is_wanted) const {
    StartCalls most;
    for (const trace::ProcessSummary& process : evidence_.run().processes) {
      StartCalls found{&process};
      for (const LoggedCall& call : process.log.calls()) {
        if (call.began >= end_ || !is_wanted(process, call)) continue;
        const auto took = static_cast<double>(call.took());
        found.sites.add(call, (took + 1) / std::max(call.site_stands_for, 1U));
        ++found.count;
        found.time += took + 1;
        found.bytes += static_cast<double>(call.amount);
      }
      if (found.time > most.time) most = std::move(found);
    }
    return most;
  }

  /// `line` is used if the calls have no stacks. It is where the runner's looks found the program.
  [[nodiscard]] std::string place_of(const StartCalls& calls, const std::string& line = "") const {
    if (calls.process != nullptr && !calls.sites.weights.empty())
      return place_text(calls.sites, calls.process->log, find_lines_);
    return line.empty() ? kUnknownPlace : line;
  }

  // A fork is reported only if CUDA then failed to start. Most children never use CUDA, and then
  // the fork does no harm.
  void add_fork() {
    constexpr int kNotInitialized = 3;
    static const Pattern complaint(
        "initialization error|cudaErrorInitializationError|CUDA_ERROR_NOT_INITIALIZED|"
        "CUDA in forked|CUDA initialized before forking");
    const trace::ProgramRun& run = evidence_.run();
    const StartCalls init = find_calls([](const auto& process, const LoggedCall& call) {
      return process.forks > 0 && call.call() == Call::init && call.result == 0;
    });
    if (init.process == nullptr ||
        (std::ranges::count(run.processes, kNotInitialized, &trace::Progress::start_error) == 0 &&
         !complaint.is_in(run.failure_output.value_or(""))))
      return;
    audit_.start_findings.push_back(
        {kForkFinding, audit_.start.total(), init.process->forks, place_of(init),
         "A process calls cuInit here and then forks, and its child cannot use CUDA.",
         "Fork before anything starts CUDA, as even counting the GPUs does, or start a new process "
         "instead. In Python, use multiprocessing's method 'spawn'."});
  }

  [[nodiscard]] bool has_disabled_cache() const {
    return std::ranges::any_of(evidence_.run().processes, [](const trace::ProcessSummary& each) {
      return value_in(each.notes, std::string(kSettingNote) + kDisabledCacheVariable) == "1";
    });
  }

  void add_jit(const StartDetail& compiler) {
    if (!is_worth_a_finding(compiler.time, audit_.start)) return;
    const std::optional<StartAccount>& second = evidence_.second_start;
    if (second && compiling_time(*second, compiler.name) < compiler.time / 2) {
      audit_.notes.push_back(fmt::format(
          "{} compiled for {} in the first run, and its cache spared the second that. --cold shows "
          "what a new container pays",
          compiler.name, duration_text(compiler.time)));
      return;
    }
    const bool is_driver = compiler.name == kDriverCompiler;
    const StartCalls calls = find_calls([&](const auto& /*process*/, const LoggedCall& call) {
      return is_driver
                 ? call.has(TraceEvent::kHasDriversCompiler)
                 : compiler.name == kRunTimeCompiler && call.has(TraceEvent::kCompiledAtRunTime);
    });
    AuditFinding finding{kJitFinding,
                         compiler.time,
                         std::max<std::uint64_t>(calls.count, 1),
                         place_of(calls, compiler.where),
                         fmt::format("{} is compiled by {}{}.", is_driver ? "PTX" : "Code",
                                     compiler.name, second ? ", in each start" : ""),
                         std::ranges::find(kCompilers, compiler.name, &Compiler::name)->advice};
    finding.compiler = compiler.name;
    if (is_driver && has_disabled_cache()) {
      finding.text += fmt::format(" {}=1 turns its cache off.", kDisabledCacheVariable);
      finding.advice = fmt::format("Unset {}. {}", kDisabledCacheVariable, finding.advice);
    }
    audit_.start_findings.push_back(std::move(finding));
  }

  void add_pinning() {
    const double lost = audit_.start.find(StartPart::pinning).time;
    if (!is_worth_a_finding(lost, audit_.start)) return;
    const StartCalls calls = find_calls([](const auto& /*process*/, const LoggedCall& call) {
      return call.call() == Call::pin && call.result == 0;
    });
    audit_.start_findings.push_back(
        {"pinning", lost, calls.count, place_of(calls),
         fmt::format("{} of host memory are pinned, in {}.", bytes_text(calls.bytes),
                     many(calls.count, "call")),
         "Pin only what is used, such as a small buffer that is used again. Or pin it on another "
         "thread, or once the program is ready."});
  }

  void add_capture_pauses() {
    const PartOfStart pauses = audit_.start.find(StartPart::capture_pauses);
    if (!is_worth_a_finding(pauses.time, audit_.start) || pauses.details.empty()) return;
    const StartCalls captures = find_calls([](const auto& /*process*/, const LoggedCall& call) {
      return call.call() == Call::begin_capture;
    });
    std::uint64_t count = 0;
    for (const trace::ProcessSummary& process : evidence_.run().processes)
      count = std::max<std::uint64_t>(
          count, std::ranges::count_if(process.spans.captures(), [&](const trace::CallSpan& each) {
            return each.began < end_;
          }));
    const StartDetail& most = pauses.details.front();
    const bool is_known = most.name != name_of(StartPart::unexplained).words;
    audit_.start_findings.push_back(
        {"capture_pause", pauses.time, count, most.where.empty() ? place_of(captures) : most.where,
         fmt::format("The program pauses between its {}{}.", many(count, "capture"),
                     is_known ? fmt::format(", and spends {} of that {}", duration_text(most.time),
                                            most.name)
                              : ""),
         most.name == name_of(StartPart::garbage).words
             ? "Collect garbage once, before the first capture, and then call gc.freeze(). Older "
               "versions of torch.cuda.graph collect at each capture."
             : "Do that work once for all the captures, or capture fewer graphs."});
  }

  void add_unused_graphs() {
    constexpr double kManyBytes = 64 << 20;
    const trace::ProgramRun& run = evidence_.run();
    for (const trace::Rank& rank : evidence_.ranks()) {
      const trace::ProcessSummary& process = *rank.process;
      // A program that failed, or has had no work since it was ready, had no chance to use its
      // graphs.
      if (run.failure_output ||
          (run.command.ready != 0 && (!process.steps || process.steps->ended <= end_)))
        continue;
      AuditFinding finding{"unused_graph"};
      double bytes = 0;
      std::set<std::string> fingerprints;
      for (const trace::GraphSummary& graph : process.graphs) {
        if (graph.launches > 0 || graph.update.count() > 0 || graph.first_built >= end_) continue;
        ++finding.count;
        finding.lost += graph.capture.total() + graph.instantiate.total();
        bytes += evidence_.graph_bytes(rank, graph.number);
        fingerprints.insert(graph.identity.fingerprint);
      }
      if (bytes < kManyBytes && !is_worth_a_finding(finding.lost, audit_.start)) continue;
      finding.where = place_of(find_calls([&](const auto& each, const LoggedCall& call) {
        const auto content = each.contents.find(call.content);
        return call.call() == Call::instantiate && content != each.contents.end() &&
               fingerprints.contains(content->second.identity.fingerprint);
      }));
      finding.text = fmt::format(
          "{} of the {} are never launched in this run.{}", finding.count,
          many(process.graphs.size(), "graph"),
          bytes > 0 ? fmt::format(" They take about {} of memory.", bytes_text(bytes)) : "");
      finding.advice =
          "If this run's load is typical, build graphs only for the sizes that it has, or build "
          "each at its first use.";
      audit_.start_findings.push_back(std::move(finding));
      // One rank is enough, because the others build their graphs at the same time.
      return;
    }
  }

  const Evidence& evidence_;
  const FindSourceLines& find_lines_;
  Nanoseconds end_;
  Audit audit_;
};

}  // namespace

Audit examine_start(const Evidence& evidence, const FindSourceLines& find_lines) {
  return StartExamination(evidence, find_lines).finish();
}

bool compiles_much(const Evidence& evidence) {
  const StartAccount account = trace::account_for_start(evidence.run());
  return std::ranges::any_of(
      account.find(StartPart::compiling).details,
      [&](const StartDetail& each) { return is_worth_a_finding(each.time, account); });
}

}  // namespace graphbench::audit
