#include "analysis/trace/start_account.h"

#include <algorithm>

#include "analysis/trace/host_reading.h"
#include "model/compilers.h"

namespace graphbench::trace {
namespace {

/// Replaces `base` by `over`, but keeps the line of the user's code that was running at the time,
/// because that line caused the work.
void take_over(TimeUse& base, const TimeUse& over) {
  base = {.part = over.part,
          .idleness = over.idleness,
          .detail = over.detail,
          .line = base.line.empty() ? over.line : base.line};
}

TimeUse use_of(const CallSpan& span) {
  return {span.began, span.ended, span.part,
          span.is_wait ? Idleness::waits_for_gpu : Idleness::working,
          span.part == StartPart::compiling ? kDriverCompiler : ""};
}

/// The host's work that no call, import or compiler explains.
bool is_own_work(StartPart part) {
  return part >= StartPart::python;
}

/// Returns the gaps between captures that count as pauses. A pause recurs, so a gap that is over
/// three times as long as the third longest is left out.
TimeUses pauses_between(const TimeUses& captures) {
  constexpr std::size_t kFewest = 3;
  TimeUses gaps;
  for (std::size_t next = 1; next < captures.size(); ++next)
    gaps.push_back({captures[next - 1].ended, captures[next].began});
  if (gaps.size() < kFewest) return {};
  const auto length = [](const TimeUse& gap) { return gap.ended - gap.began; };
  TimeUses by_length = gaps;
  std::ranges::sort(by_length, std::greater(), length);
  std::erase_if(
      gaps, [&](const TimeUse& gap) { return length(gap) / 3 > length(by_length[kFewest - 1]); });
  return gaps;
}

void add_captures(const CallSpans& spans, Nanoseconds end, TimeUses& uses) {
  TimeUses captures;
  for (const CallSpan& each : spans.captures()) {
    if (each.began < end) captures.push_back(use_of(each));
  }
  captures = without_overlaps(std::move(captures));
  overlay(uses, captures, [](TimeUse& base, const TimeUse& capture) {
    if (is_own_work(base.part) && base.part != StartPart::garbage) take_over(base, capture);
  });
  overlay(uses, pauses_between(captures), [](TimeUse& base, const TimeUse& /*pause*/) {
    if (!is_own_work(base.part)) return;
    base.detail = name_of(base.part).words;
    base.part = StartPart::capture_pauses;
  });
}

/// A call of another thread counts only while the main thread does not work.
void add_calls(const ProcessSummary& process, Nanoseconds end, TimeUses& uses) {
  TimeUses of_main;
  std::array<TimeUses, 2> of_others;
  for (const CallSpan& each : process.spans.calls()) {
    if (each.began < end)
      (each.thread == process.pid ? of_main : of_others.at(each.is_wait ? 1 : 0))
          .push_back(use_of(each));
  }
  for (TimeUses& calls : of_others) {
    overlay(uses, without_overlaps(std::move(calls)), [](TimeUse& base, const TimeUse& call) {
      if (base.idleness > call.idleness || base.part == StartPart::unexplained)
        take_over(base, call);
    });
  }
  overlay(uses, without_overlaps(std::move(of_main)), take_over);
}

/// Finds the time spent in NVRTC, which the tap cannot see because it is no part of the driver. The
/// sign is work that ends with the loading of code that no file holds, at the same Python line if
/// there is one.
void add_run_time_compiling(const ProcessSummary& process, HostReading& host, TimeUses& uses) {
  // Two looks may show what came after the call, for a time before it: the first look after the
  // call, and one that began before the call but was itself held up.
  constexpr std::ptrdiff_t kLookedAt = 3;
  for (const LoggedCall& call : process.log.calls()) {
    if (!call.has(TraceEvent::kCompiledAtRunTime)) continue;
    const std::vector<Frame> site = process.log.frames(call.site);
    const std::string_view line =
        site.empty() || site.front().function.empty() ? "" : host.line_of(site.front());
    const auto after = std::ranges::lower_bound(uses, call.began, {}, &TimeUse::began);
    for (auto each = after - std::min(kLookedAt, after - uses.begin()); each != after; ++each) {
      if ((each->part == StartPart::python || each->part == StartPart::unexplained) &&
          each->idleness <= Idleness::waits_for_thread && each->innermost == line &&
          each->ended <= call.began) {
        each->part = StartPart::compiling;
        each->detail = kRunTimeCompiler;
      }
    }
  }
}

Nanoseconds idle_time(const TimeUses& uses) {
  Nanoseconds idle = 0;
  for (const TimeUse& each : uses)
    idle += each.idleness >= Idleness::waits_for_gpu ? each.ended - each.began : 0;
  return idle;
}

/// Wherever `path` is at least as idle as `least`, `other` takes its place if that is less idle.
void follow(TimeUses& path, const TimeUses& other, Idleness least) {
  overlay(path, other, [&](TimeUse& base, const TimeUse& over) {
    if (base.idleness == Idleness::unseen && base.part == StartPart::unexplained) {
      base = over;
    } else if (base.idleness >= least && over.idleness < base.idleness) {
      take_over(base, over);
    }
  });
}

class StartPath {
 public:
  StartPath(const ProgramRun& run, Nanoseconds end)
      : run_(run), end_(end), host_(run.host), path_(unseen()) {
    std::vector<TimeUses> of_ranks;
    for (const Rank& rank : find_ranks(run.processes)) of_ranks.push_back(of_traced(*rank.process));
    // The rank that waits least holds up the others.
    std::ranges::stable_sort(of_ranks, {}, idle_time);
    for (const TimeUses& rank : of_ranks) follow(path_, rank, Idleness::waits_for_gpu);
    // Another process cannot explain a wait for the GPU, unless some rank sleeps meanwhile. So
    // other processes first fill in only the time in which a rank sleeps.
    const TimeUses others = of_other_processes();
    for (TimeUses& rank : of_ranks) {
      follow(rank, others, Idleness::asleep);
      follow(path_, rank, Idleness::waits_for_gpu);
    }
    follow(path_, others, Idleness::unseen);
  }

  [[nodiscard]] const TimeUses& uses() const { return path_; }

 private:
  [[nodiscard]] TimeUses unseen() const { return {{run_.command.began.wall, end_}}; }

  TimeUses of_traced(const ProcessSummary& process) {
    followed_.insert(process.pid);
    TimeUses uses = unseen();
    const auto seen = std::ranges::find(run_.host.processes, process.pid, &HostProcess::pid);
    if (seen != run_.host.processes.end())
      overlay(uses, host_.uses_of(*seen, /*uses_cuda=*/true, end_),
              [](TimeUse& base, const TimeUse& over) { base = over; });
    add_calls(process, end_, uses);
    add_run_time_compiling(process, host_, uses);
    add_captures(process.spans, end_, uses);
    return uses;
  }

  TimeUses of_other_processes() {
    TimeUses uses = unseen();
    for (const ProcessSummary& process : run_.processes) {
      if (!followed_.contains(process.pid)) follow(uses, of_traced(process), Idleness::asleep);
    }
    for (const HostProcess& process : run_.host.processes) {
      if (!followed_.contains(process.pid))
        follow(uses, host_.uses_of(process, /*uses_cuda=*/false, end_), Idleness::asleep);
    }
    return uses;
  }

  const ProgramRun& run_;
  Nanoseconds end_;
  HostReading host_;
  TimeUses path_;
  std::set<int> followed_;
};

using TimesByLine = std::map<std::string_view, Nanoseconds>;

PartOfStart sum_up(StartPart which, const std::map<std::string_view, TimesByLine>& by_detail) {
  PartOfStart part{std::string(name_of(which).key)};
  for (const auto& [name, by_line] : by_detail) {
    StartDetail detail{std::string(name)};
    Nanoseconds most = 0;
    for (const auto& [line, time] : by_line) {
      detail.time += static_cast<double>(time);
      if (line.empty() || time <= most) continue;
      most = time;
      detail.where = line;
    }
    part.time += detail.time;
    if (!name.empty()) part.details.push_back(std::move(detail));
  }
  std::ranges::stable_sort(part.details, std::greater(), &StartDetail::time);
  return part;
}

}  // namespace

StartEnd end_of_start(const ProgramRun& run) {
  if (run.command.ready != 0) return {run.command.ready, kUntilReady};
  Nanoseconds first_step = 0;
  Nanoseconds exit = 0;
  for (const Rank& rank : find_ranks(run.processes)) {
    if (rank.process->steps) first_step = std::max(first_step, rank.process->steps->began);
    exit = std::max(
        exit, rank.process->exit_began != 0 ? rank.process->exit_began : run.command.ended.wall);
  }
  if (first_step != 0) return {first_step, kUntilFirstStep};
  return {exit != 0 && !run.failure_output ? exit : run.command.ended.wall};
}

StartAccount account_for_start(const ProgramRun& run) {
  const StartEnd end = end_of_start(run);
  StartAccount account{end.until};
  const StartPath path(run, end.moment);
  std::map<StartPart, std::map<std::string_view, TimesByLine>> times;
  for (const TimeUse& each : path.uses()) {
    if (each.ended > each.began)
      times[each.part][each.detail][each.line] += each.ended - each.began;
  }
  for (const auto& [part, by_detail] : times) account.parts.push_back(sum_up(part, by_detail));
  return account;
}

}  // namespace graphbench::trace
