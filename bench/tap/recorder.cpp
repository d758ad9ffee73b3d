#include "bench/tap/recorder.h"

#include <fcntl.h>
#include <unistd.h>

#include "bench/tap/own_files.h"
#include "bench/tap/real_driver.h"

namespace graphbench::tap {
namespace {

bool is_call_of(const DriverCall& call, std::string_view name) {
  return kDriverFunctions[call.function.id].name == name;
}

std::int64_t instantiation_flags(const DriverCall& call) {
  if (is_call_of(call, "cuGraphInstantiateWithParams"))
    return static_cast<std::int64_t>(call.pointer<CUDA_GRAPH_INSTANTIATE_PARAMS*>(2)->flags);
  cuuint64_t flags = 0;
  const CUresult result =
      GRAPHBENCH_REAL(cuGraphExecGetFlags, *call.pointer<CUgraphExec*>(0), &flags);
  return result == CUDA_SUCCESS ? static_cast<std::int64_t>(flags) : 0;
}

/// For some graphs the driver refuses to make a second executable graph. Nothing is timed then.
void repeat_instantiation(CUgraph graph, std::uint32_t number, std::int64_t flags,
                          TraceWriter& trace) {
  constexpr int kRepeats = 5;
  for (int repeat = 0; repeat < kRepeats && (flags & kUploadFlag) == 0; ++repeat) {
    CUgraphExec executable = nullptr;
    const Nanoseconds began = monotonic_now();
    if (GRAPHBENCH_REAL(cuGraphInstantiateWithFlags, &executable, graph, flags) != CUDA_SUCCESS)
      return;
    trace.add({.began = began,
               .ended = monotonic_now(),
               .detail = number,
               .function = function_id("repeated_instantiation")});
    if (GRAPHBENCH_REAL(cuGraphExecDestroy, executable) != CUDA_SUCCESS) return;
  }
}

}  // namespace

Recorder::Entry Recorder::write(std::uint32_t number, const ReadGraph& read) const {
  std::string names;
  for (const auto& [kernel, name] : read.names) names += std::to_string(kernel) + " " + name + "\n";
  const protocol::RecordedGraph header{read.nodes.size(), read.edges.size(), names.size()};
  check_file_size(header.file_size());
  const std::string path = folder_ + "/" + protocol::recorded_graph_file(getpid(), number);
  const Descriptor file(
      check_system(open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), "open"));
  // A full disk would otherwise kill the program as it wrote to the mapping.
  if (const int error = posix_fallocate(file.get(), 0, static_cast<off_t>(header.file_size())))
    throw std::system_error(error, std::generic_category(), path);

  Entry entry;
  entry.file = std::make_unique<MappedFile>(file, header.file_size());
  protocol::RecordedGraph& graph = entry.graph() = header;
  std::ranges::copy(read.nodes, graph.nodes().begin());
  std::ranges::copy(read.edges, graph.edges().begin());
  std::ranges::copy(names, graph.names().begin());
  for (std::size_t place = 0; place < read.handles.size(); ++place)
    entry.nodes[read.handles[place]] = &graph.nodes()[place];
  return entry;
}

void Recorder::note_instantiation(std::uint32_t number, const DriverCall& call, bool may_repeat) {
  if (number > kMostGraphs) return;
  try {
    Entry entry = write(number, reader_.read(call.pointer<CUgraph>(1)));
    entry.graph().flags = instantiation_flags(call);
    if (kernel_times_) {
      kernel_times_->add_nodes(entry.nodes);
    } else if (may_repeat) {
      repeat_instantiation(call.pointer<CUgraph>(1), number, entry.graph().flags, trace_);
    }
    entry.graph().is_complete = true;
    const std::scoped_lock lock(mutex_);
    entries_[number] = std::move(entry);
  } catch (const std::system_error& error) {
    report_file_error(folder_, error.code());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "graphbench cannot record graph %u: %s\n", number, error.what());
  }
}

void Recorder::note_update(std::uint32_t number, const DriverCall& call) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(number);
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  const auto node = entry.nodes.find(call.pointer<CUgraphNode>(1));
  if (is_call_of(call, "cuGraphExecUpdate")) {
    ++entry.graph().whole_updates;
  } else if (node == entry.nodes.end()) {
    ++entry.graph().other_updates;
  } else {
    ++(is_call_of(call, "cuGraphNodeSetEnabled") ? node->second->switches : node->second->updates);
  }
}

void Recorder::note_wait() {
  if (kernel_times_) kernel_times_->collect();
}

void Recorder::note_destruction(std::uint32_t number) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = entries_.find(number); found != entries_.end()) found->second.nodes = {};
}

}  // namespace graphbench::tap
