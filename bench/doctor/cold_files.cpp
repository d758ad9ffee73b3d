// A start that waits for its files.
#include <fmt/format.h>

#include "bench/doctor/causes.h"
#include "model/phases.h"
#include "support/display.h"
#include "support/pattern.h"

namespace graphbench::doctor {
namespace {

/// Whether the thread waits in a page fault or a read, or in NFS, Lustre, GPFS, FUSE or 9p.
bool waits_for_file(const ThreadView& thread) {
  static const Pattern place(
      "filemap_|folio_wait|wait_on_page|lock_page|page_cache_|io_schedule|nfs|rpc_wait|ptlrpc|"
      "cl_sync_io|cxiWait|fuse_|request_wait_answer|p9_");
  return place.is_in(thread.wait_channel) || place.is_in(thread.kernel_stack);
}

/// Signs, in one phase of one start, that it waited for files.
struct FileSigns {
  std::string phase;
  Nanoseconds lost = 0;
  std::int64_t bytes = 0;
  /// The thread that was most often found waiting, or null.
  const ThreadView* waiter = nullptr;
};

std::optional<FileSigns> find_file_signs(const Start& start, const std::string& phase,
                                         Nanoseconds lost) {
  constexpr std::int64_t kManyBytes = 10'000'000;
  FileSigns signs{phase, lost, start.bytes_read_in(phase)};
  std::map<int, int> samples;
  std::map<int, int> waits;
  for (const ThreadView& thread : start.threads) {
    if (thread.phase != phase) continue;
    samples[thread.id] += thread.samples;
    if (!waits_for_file(thread)) continue;
    waits[thread.id] += thread.samples;
    if (signs.waiter == nullptr || thread.samples > signs.waiter->samples) signs.waiter = &thread;
  }
  // Any start is found in a page fault now and then, so the waits must explain a third of the loss.
  const Clocks took = start.time_in(phase);
  const auto share = [&](int thread) { return took.wall * waits[thread] / samples[thread]; };
  if (signs.waiter != nullptr && 3 * share(signs.waiter->id) >= lost) return signs;
  signs.waiter = nullptr;
  const bool was_idle = 2 * (took.wall - took.user - took.system) >= lost;
  return signs.bytes >= kManyBytes && was_idle ? std::optional(signs) : std::nullopt;
}

std::string signs_text(const FileSigns& signs, const Start& start) {
  std::string text =
      fmt::format("{} took {}", signs.phase, time_text(start.time_in(signs.phase).wall));
  if (start.bytes_read.contains(signs.phase))
    text += fmt::format(", and read {} from storage", bytes_text(static_cast<double>(signs.bytes)));
  if (signs.waiter == nullptr) return text;
  const ThreadView& thread = *signs.waiter;
  return fmt::format("{}; thread {} waited in {}", text, thread.name,
                     thread.wait_channel.empty() ? thread.kernel_stack : thread.wait_channel);
}

/// The phases that are slow, or that the program's first start spent far longer in than its later
/// ones.
std::vector<std::pair<const Start*, FileSigns>> slow_reads(const SlowPhases& slow_phases) {
  const Evidence& evidence = slow_phases.evidence;
  const Starts later = timed_starts(evidence, Experiment::again);
  std::vector<std::pair<const Start*, FileSigns>> found;
  const auto add = [&](const Start& start, const std::string& phase, Nanoseconds lost) {
    const auto signs = lost > evidence.slow ? find_file_signs(start, phase, lost) : std::nullopt;
    if (signs) found.emplace_back(&start, *signs);
    return signs.has_value();
  };
  const auto excess = [&](const Start& start, const std::string& phase) {
    return start.time_in(phase).wall - (later.empty() ? 0 : median_time(later, in_phase(phase)));
  };
  for (const Stall& stall : slow_phases.stalls) {
    const Start& start = *stall.slow.front();
    const bool is_first_only = stall.pattern == Stall::Pattern::first_only;
    add(start, stall.phase,
        is_first_only ? std::max(excess(start, stall.phase), evidence.slow + 1)
                      : start.time_in(stall.phase).wall);
  }
  const Start& first = evidence.starts.front();
  if (later.empty()) {
    // With nothing to compare, only the time off the CPU can be lost to files.
    const Clocks took = first.time_in(kBeforeDriverPhase);
    add(first, kBeforeDriverPhase, took.wall - took.user - took.system);
  } else if (!add(first, kBeforeDriverPhase, excess(first, kBeforeDriverPhase))) {
    const Clocks took = later.back()->time_in(kBeforeDriverPhase);
    add(*later.back(), kBeforeDriverPhase, took.wall - took.user - took.system);
  }
  return found;
}

}  // namespace

Conclusion check_cold_files(const SlowPhases& slow_phases) {
  const auto reads = slow_reads(slow_phases);
  const Evidence& evidence = slow_phases.evidence;
  if (reads.empty()) {
    if (evidence.machine.unread.contains(kBytesReadKey))
      return NotRuledOut{"the bytes that a start reads could not be counted"};
    return RuledOut{"no slow phase was seen to wait for files"};
  }
  const Starts later = timed_starts(evidence, Experiment::again);
  Finding finding{.basis = Basis::shown};
  for (const auto& [start, signs] : reads) {
    finding.lost += std::min(signs.lost, start->time_in(signs.phase).wall);
    finding.phases.push_back(signs.phase);
    finding.evidence.push_back(signs_text(signs, *start));
    const bool is_first = start->experiment == Experiment::first && !later.empty();
    const Nanoseconds warm = is_first ? median_time(later, in_phase(signs.phase)) : 0;
    if (!is_first || 2 * (start->time_in(signs.phase).wall - warm) < signs.lost) {
      finding.basis = Basis::suspected;
      continue;
    }
    finding.evidence.push_back(
        fmt::format("run again at once, it took {} and read {}", time_text(warm),
                    bytes_text(static_cast<double>(later.front()->bytes_read_in(signs.phase)))));
  }
  finding.summary =
      finding.basis == Basis::shown
          ? "The first start read its files from storage, and later ones found them in memory"
          : "The start waits for files: the page cache is cold, or the file system is slow";
  finding.fix =
      "Keep the program and its libraries on a local disk, or in one image such as squashfs, and "
      "read them once before the job starts";
  return finding;
}

}  // namespace graphbench::doctor
