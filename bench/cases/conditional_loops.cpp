// A loop as a WHILE node, beside the same trips unrolled, driven from the host, and relaunched from
// the device.
#include <deque>

#include "bench/cases/grids.h"
#include "bench/worker/work/loops.h"

namespace graphbench::worker {
namespace {

DeviceLoop make_loop(const Trial& trial) {
  return DeviceLoop(trial.number("trips"), trial.has("body") ? trial.number("body") : 1);
}

void while_loop(Trial& trial) {
  const DeviceLoop loop = make_loop(trial);
  loop.verify(measure_round_trips(trial, instantiate(loop.build_while())));
}

void unrolled_loop(Trial& trial) {
  const DeviceLoop loop = make_loop(trial);
  const unsigned launches = measure_round_trips(trial, instantiate(loop.build_unrolled()));
  loop.verify(launches);
  trial.expect_traced({launches * loop.kernel_count(), launches});
}

void host_loop(Trial& trial) {
  const DeviceLoop loop = make_loop(trial);
  const std::vector<KernelCall> trip = loop.trip();
  const unsigned loops = trial.measure(
      [&](Stopwatch& watch) { watch.time([&] { loop.run_from_host(trip, trial.stream()); }); });
  loop.verify(loops);
  trial.expect_traced({.kernels = loops * loop.kernel_count()});
}

void relaunched_loop(Trial& trial) {
  const DeviceLoop loop = make_loop(trial);
  const DeviceLaunchError error;
  const unsigned launches = measure_round_trips(
      trial, instantiate_for_device(loop.build_relaunching(error), trial.stream()));
  error.verify();
  loop.verify(launches);
}

void add_levels(Chain& chain, const std::deque<DeviceLoop>& levels, std::size_t level) {
  if (level == levels.size()) return;
  levels[level].add_while(chain, level > 0,
                          [&](Chain& body) { add_levels(body, levels, level + 1); });
}

/// Ten trips at each level, so that the innermost body runs `trips` times.
void nested_loops(Trial& trial) {
  constexpr unsigned kTripsAtLevel = 10;
  std::deque<DeviceLoop> levels;
  while (levels.size() < trial.number("depth")) levels.emplace_back(kTripsAtLevel);
  const Graph graph = make_graph();
  Chain chain(graph.get());
  add_levels(chain, levels, 0);

  unsigned loops = measure_round_trips(trial, instantiate(graph));
  for (const DeviceLoop& level : levels) {
    level.verify(loops);
    loops *= kTripsAtLevel;
  }
}

Grid by_trips() {
  return grid({{"trips", {1, 10, 100, 1000}}});
}

Grid by_body() {
  return grid({{"trips", {10}}, {"body", {10, 100}}}) + grid({{"trips", {100}}, {"body", {10}}});
}

const Registration while_loops{{.name = "Conditional/While",
                                .body = while_loop,
                                .standard = by_trips(),
                                .full = grid({{"trips", {0}}}) + by_body(),
                                .metric = {.pace = Pace::device},
                                .takes_turns = false}};
const Registration unrolled_loops{{.name = "Conditional/Unrolled",
                                   .body = unrolled_loop,
                                   .standard = by_trips(),
                                   .full = by_body(),
                                   .metric = {.pace = Pace::device},
                                   .takes_turns = false}};
const Registration host_loops{{.name = "Conditional/HostLoop",
                               .body = host_loop,
                               .standard = by_trips(),
                               .full = by_body(),
                               .states = without_a_ready_graph()}};
const Registration relaunched_loops{{.name = "Conditional/DeviceLoop",
                                     .body = relaunched_loop,
                                     .full = by_trips() + by_body(),
                                     .states = for_device_launch(),
                                     .arrange = in_group("device-launch")}};
const Registration nestings{
    {.name = "Conditional/Nested",
     .body = nested_loops,
     .full = grid({{"trips", {100}}, {"depth", {2}}}) + grid({{"trips", {1000}}, {"depth", {3}}}),
     .takes_turns = false}};

}  // namespace
}  // namespace graphbench::worker
