#pragma once

#include <functional>
#include <optional>

#include "bench/worker/replay/replay.h"
#include "bench/worker/timing/traced_work.h"

namespace graphbench::worker {

/// A replay whose nodes leave evidence: kernels count their runs and look at their parents' counts,
/// host nodes count their calls, and each copy and memset fills a small place of its own. Its
/// kernels take no time.
class CheckedReplay {
 public:
  CheckedReplay(Skeleton skeleton, const Stream& stream);

  /// Launches the graph before and after an update. `alter` may change the nodes first, which does
  /// not change what verify() expects of them.
  void run(const std::function<void(StandInNodes&)>& alter = {});
  /// Throws FailureError unless every node ran as often as it should, in order, and with the
  /// arguments that the updates gave it.
  void verify() const;
  [[nodiscard]] const Replay& replay() const { return *replay_; }

 private:
  void give_kernels_checks();
  void give_others_slots();
  [[nodiscard]] bool is_slot_filled(std::size_t place) const;

  const Stream& stream_;
  CopyBuffers buffers_;
  StandInNodes stand_ins_;
  DeviceArray<unsigned> runs_;
  DeviceArray<kernels::Totals> totals_;
  std::optional<DeviceArray<unsigned>> awaited_;
  std::optional<DeviceArray<kernels::CheckedNode>> checks_;
  std::vector<unsigned> host_calls_;
  std::optional<Replay> replay_;
};

/// What a profiler must have recorded of the launches so far.
TracedWork traced_work(const Replay& replay);

}  // namespace graphbench::worker
