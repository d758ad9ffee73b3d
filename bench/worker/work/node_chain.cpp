#include "bench/worker/work/node_chain.h"

#include <algorithm>
#include <array>

#include "kernels/nodes.h"
#include "model/failure.h"

namespace graphbench::worker {
namespace {

void CUDART_CB fill_cell_on_host(void* address) {
  auto* cell = static_cast<volatile unsigned*>(address);
  *cell = *cell + cell[-1] + 1;
}

/// The memset overwrites the next cell too, so that if it runs after its successor, it spoils the
/// successor's cell.
void add_memset(Chain& chain, unsigned* cell, unsigned value) {
  cudaMemsetParams parameters{};
  parameters.dst = cell;
  parameters.value = value;
  parameters.elementSize = sizeof *cell;
  parameters.width = 2;
  parameters.height = 1;
  chain.add_with(cudaGraphAddMemsetNode, "cudaGraphAddMemsetNode", &parameters);
}

void add_allocation(Chain& chain, unsigned* cell) {
  constexpr std::size_t kBytes = 1 << 20;
  void* memory = chain.add_allocation(kBytes);
  chain.add(kernels::fill_cell(cell, static_cast<unsigned*>(memory)));
  chain.add_with(cudaGraphAddMemFreeNode, "cudaGraphAddMemFreeNode", memory);
}

}  // namespace

NodeChain::Kind NodeChain::parse_kind(std::string_view name) {
  constexpr std::array<std::string_view, 6> kNames = {"kernel", "memcpy", "memset",
                                                      "host",   "event",  "allocation"};
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) throw std::logic_error("unknown kind of node: " + std::string(name));
  return static_cast<Kind>(found - kNames.begin());
}

// There are two extra cells: one before the first node's, and one after the last node's for a
// memset to spill into.
NodeChain::NodeChain(std::string_view kind, unsigned nodes, bool is_checked)
    : kind_(parse_kind(kind)),
      nodes_(nodes),
      is_checked_(is_checked),
      device_cells_(nodes + 2),
      host_cells_(kind_ == Kind::host ? make_pinned<unsigned>(nodes + 2) : nullptr),
      cells_(host_cells_ ? host_cells_.get() : device_cells_.data()) {
  if (kind_ == Kind::allocation) require_memory_pools();
  while (kind_ == Kind::event && events_.size() <= (nodes + 1) / 2) {
    events_.push_back(make_event(is_checked ? cudaEventDefault : cudaEventDisableTiming));
  }
}

Graph NodeChain::build() const {
  const kernels::CellChain cells{.cells = cells_,
                                 .totals = totals_.data(),
                                 .count = kind_ == Kind::event ? 0 : nodes_,
                                 .step = kind_ == Kind::memcpy ? 0U : 1U};
  Graph graph = make_graph();
  Chain chain(graph.get());
  chain.add(is_checked_ ? kernels::clear_cells(cells) : kernels::empty());
  for (unsigned node = 0; node < nodes_; ++node) add_node(chain, node);
  chain.add(is_checked_ ? kernels::check_cells(cells) : kernels::empty());
  return graph;
}

void NodeChain::add_node(Chain& chain, unsigned node) const {
  unsigned* cell = cells_ + node + 1;
  const cudaHostNodeParams on_host{fill_cell_on_host, cell};
  switch (kind_) {
    case Kind::kernel:
      chain.add(kernels::fill_cell(cell, nullptr));
      break;
    case Kind::memcpy:
      chain.add_with(cudaGraphAddMemcpyNode1D, "cudaGraphAddMemcpyNode1D", cell, cell - 1,
                     sizeof *cell, cudaMemcpyDeviceToDevice);
      break;
    case Kind::memset:
      add_memset(chain, cell, node + 2);
      break;
    case Kind::host:
      chain.add_with(cudaGraphAddHostNode, "cudaGraphAddHostNode", &on_host);
      break;
    case Kind::event:
      add_event_node(chain, node);
      break;
    case Kind::allocation:
      add_allocation(chain, cell);
      break;
  }
}

void NodeChain::add_event_node(Chain& chain, unsigned node) const {
  cudaEvent_t event = events_[1 + node / 2].get();
  if (node % 2 == 0) {
    chain.add_with(cudaGraphAddEventRecordNode, "cudaGraphAddEventRecordNode", event);
  } else {
    chain.add_with(cudaGraphAddEventWaitNode, "cudaGraphAddEventWaitNode", event);
  }
}

void NodeChain::prove(const GraphExec& exec, const Stream& stream) {
  if (!is_checked_) return;
  launch(exec, stream);
  if (kind_ == Kind::event) record(events_.front(), stream);
  launch(exec, stream);
  synchronize(stream);
}

void NodeChain::verify() const {
  if (!is_checked_) return;
  if (launches_ == 0) throw std::logic_error("the case never launched its graph");
  const kernels::CellTotals totals = totals_.read().front();
  check_count("finished replays", totals.finished, launches_);
  check_count("nodes missed or out of order", totals.wrong_cells, 0);
  verify_events();
}

// A kernel cannot see an event, but the device's time stamps show the order.
void NodeChain::verify_events() const {
  unsigned out_of_order = 0;
  for (std::size_t i = 1; i < events_.size(); ++i) {
    if (elapsed_ns(events_[i - 1], events_[i]) < 0) ++out_of_order;
  }
  check_count("events recorded out of order", out_of_order, 0);
}

}  // namespace graphbench::worker
