#include "bench/worker/replay/replay_trials.h"

#include <deque>

#include "bench/worker/replay/checked_replay.h"
#include "bench/worker/work/footprint.h"
#include "model/program.h"
#include "model/replay.h"

namespace graphbench::worker {
namespace {

void prove(Trial& trial, const Skeleton& skeleton) {
  trial.rehearse([&](Trial& rehearsal) {
    CheckedReplay checked(skeleton, rehearsal.stream());
    checked.run();
    checked.verify();
    trial.expect_traced(traced_work(checked.replay()));
  });
}

void describe(Trial& trial, const Replay& replay) {
  trial.expect_traced(traced_work(replay));
  trial.add_to_counter(kNodesCounter, static_cast<double>(replay.skeleton().nodes.size()));
  if (replay.adapted_nodes() > 0) trial.add_to_counter(kAdaptedCounter, replay.adapted_nodes());
}

void with_replay(Trial& trial, Skeleton skeleton, const std::function<void(Replay&)>& measure) {
  prove(trial, skeleton);
  CopyBuffers buffers;
  Replay replay(make_stand_ins(std::move(skeleton), buffers), trial.stream());
  measure(replay);
  synchronize(trial.stream());
  describe(trial, replay);
}

/// Returns once the graph has ended.
void time_launch(Stopwatch& watch, Replay& replay, const Stream& stream, bool includes_the_wait) {
  replay.update_if_usual();
  watch.time([&] {
    replay.launch();
    if (includes_the_wait) synchronize(stream);
  });
  if (!includes_the_wait) synchronize(stream);
}

void time_launches(Trial& trial, Skeleton skeleton, bool includes_the_wait) {
  with_replay(trial, std::move(skeleton), [&](Replay& replay) {
    replay.prepare();
    trial.measure(
        [&](Stopwatch& watch) { time_launch(watch, replay, trial.stream(), includes_the_wait); });
  });
}

// The graph is uploaded and not launched, which takes the same memory without running it.
void count_bytes(Trial& trial, Skeleton skeleton, std::int64_t (*bytes_in_use)()) {
  with_replay(trial, std::move(skeleton), [&](Replay& replay) {
    const auto make_exec = [&] {
      replay.build();
      replay.instantiate();
      check(cudaGraphUpload(replay.abandon_exec(), trial.stream().get()), "cudaGraphUpload");
      synchronize(trial.stream());
      replay.destroy_graph();
    };
    trial.record_bytes(bytes_per_graph(make_exec, bytes_in_use, replay.skeleton().nodes.size()));
  });
}

}  // namespace

void time_building(Trial& trial, Skeleton skeleton) {
  with_replay(trial, std::move(skeleton), [&](Replay& replay) {
    trial.measure([&](Stopwatch& watch) {
      watch.time([&] { replay.build(); });
      replay.destroy_graph();
    });
  });
}

void time_instantiation(Trial& trial, Skeleton skeleton) {
  with_replay(trial, std::move(skeleton), [&](Replay& replay) {
    replay.build();
    trial.measure([&](Stopwatch& watch) {
      watch.time([&] { replay.instantiate(); });
      if ((replay.skeleton().flags & kUploadFlag) != 0) synchronize(trial.stream());
      replay.destroy_exec();
    });
  });
}

void time_first_launch(Trial& trial, Skeleton skeleton) {
  with_replay(trial, std::move(skeleton), [&](Replay& replay) {
    replay.build();
    trial.measure([&](Stopwatch& watch) {
      replay.instantiate();
      watch.time([&] { replay.launch(); });
      synchronize(trial.stream());
      replay.destroy_exec();
    });
  });
}

void time_updates(Trial& trial, Skeleton skeleton) {
  with_replay(trial, std::move(skeleton), [&](Replay& replay) {
    replay.prepare();
    trial.measure([&](Stopwatch& watch) {
      watch.time([&] { replay.update(); });
      replay.launch();
      synchronize(trial.stream());
    });
  });
}

void time_launch_call(Trial& trial, Skeleton skeleton) {
  time_launches(trial, std::move(skeleton), false);
}

void time_round_trip(Trial& trial, Skeleton skeleton) {
  time_launches(trial, std::move(skeleton), true);
}

void count_host_bytes(Trial& trial, Skeleton skeleton) {
  count_bytes(trial, std::move(skeleton), host_bytes_in_use);
}

void count_device_bytes(Trial& trial, Skeleton skeleton) {
  count_bytes(trial, std::move(skeleton), device_bytes_in_use);
}

void time_rotation(Trial& trial, std::vector<Skeleton> skeletons, bool includes_the_wait) {
  CopyBuffers buffers;
  std::deque<Replay> replays;
  for (Skeleton& skeleton : skeletons) {
    prove(trial, skeleton);
    replays.emplace_back(make_stand_ins(std::move(skeleton), buffers), trial.stream()).prepare();
  }
  const auto count = static_cast<unsigned>(replays.size());
  trial.measure([&](Stopwatch& watch) {
    for (Replay& replay : replays) time_launch(watch, replay, trial.stream(), includes_the_wait);
    watch.divide(count);
  });
  for (const Replay& replay : replays) describe(trial, replay);
  trial.add_to_counter(kGraphsCounter, count);
}

}  // namespace graphbench::worker
