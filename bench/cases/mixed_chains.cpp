// Chains of empty kernels with one thing changed, and many such chains alive at once.
#include "bench/cases/grids.h"
#include "bench/worker/replay/replay_trials.h"

namespace graphbench::worker {
namespace {

/// A chain has one node of another kind in every 40, about as often as a transformer's layers do.
constexpr unsigned kNodesForEachOther = 40;

Operation other_operation(const std::string& with) {
  constexpr std::int64_t kBytes = 4096;
  if (with == "memsets") return {.kind = NodeKind::memset, .bytes = kBytes};
  if (with == "copies") return {.kind = NodeKind::memcpy, .bytes = kBytes};
  return {.kind = NodeKind::if_node, .bodies = 1};
}

Skeleton make_chain(const Axes& axes) {
  const std::string with = axes.has("with") ? axes.text("with") : "";
  const bool has_others = with == "memsets" || with == "copies" || with == "empty-bodies";
  Operation kernel{.kind = NodeKind::kernel};
  if (axes.has("arguments")) kernel.argument_bytes = axes.number("arguments");
  if (with == "clusters" || with == "cooperative") kernel.grid = {2, 1, 1};
  if (with == "clusters") kernel.cluster = kernel.grid;
  if (with == "cooperative") kernel.cooperative = 1;
  if (with == "clusters" && device_attribute(cudaDevAttrComputeCapabilityMajor) < 9)
    throw Unsupported("compute capability 9.0 is needed for clusters");

  Skeleton chain;
  for (std::uint32_t place = 0; place < axes.number("nodes"); ++place) {
    const bool is_other = has_others && place % kNodesForEachOther == kNodesForEachOther / 2;
    chain.nodes.push_back({is_other ? other_operation(with) : kernel});
    if (place > 0) chain.nodes.back().edges = {{place - 1}};
  }
  return chain;
}

Case chain_case(const char* name, void (*time)(Trial&, Skeleton), Grid standard = {},
                std::vector<ProfilerState> states = {}) {
  return {.name = name,
          .body = [time](Trial& trial) { time(trial, make_chain(trial)); },
          .standard = std::move(standard),
          .full = grid({{"with", {"memsets", "copies"}}, {"nodes", {100, 1000}}}) +
                  grid({{"with", {"clusters", "cooperative", "empty-bodies"}}, {"nodes", {100}}}) +
                  grid({{"arguments", {16, 256, 1024, 4096}}, {"nodes", {100}}}) +
                  grid({{"arguments", {16}}, {"nodes", {1000}}}),
          .states = std::move(states),
          .arrange = unprofiled_by_default};
}

Case many_case(const char* name, bool includes_the_wait) {
  const auto body = [includes_the_wait](Trial& trial) {
    time_rotation(trial, std::vector(trial.number("graphs"), make_chain(trial)), includes_the_wait);
  };
  return {.name = name,
          .body = body,
          .full = grid({{"graphs", {1, 50, 500}}, {"nodes", {100}}}),
          .arrange = [](const Point& point, protocol::Row& row) {
            unprofiled_by_default(point, row);
            row.group = "many";
          }};
}

const Registration mixed_instantiations{timing_instantiation(
    chain_case("Mixed/Instantiate", time_instantiation, {}, without_a_ready_graph()))};
const Registration mixed_launch_calls{
    chain_case("Mixed/LaunchCall", time_launch_call,
               grid({{"with", {"memsets", "copies"}}, {"nodes", {1000}}}))};
const Registration mixed_round_trips{chain_case("Mixed/RoundTrip", time_round_trip)};
const Registration many_launch_calls{many_case("Many/LaunchCall", false)};
const Registration many_round_trips{many_case("Many/RoundTrip", true)};

}  // namespace
}  // namespace graphbench::worker
