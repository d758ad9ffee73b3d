#pragma once

#include <string>
#include <vector>

namespace graphbench::protocol {

/// The descriptor on which the runner listens for events.
inline constexpr int kEventDescriptor = 3;

/// The socket to the worker that this one takes turns with.
inline constexpr int kPartnerDescriptor = 4;

/// The recordings whose rows take the place of the worker's own.
struct ReplayChoice {
  std::vector<std::string> files;
  /// The value of --graph. Empty means the most used graphs.
  std::string graphs;
  /// For `explain`: rows with each feature removed.
  bool removes_features = false;

  bool operator==(const ReplayChoice&) const = default;
};

/// What the runner asks of one worker process, as its command line.
struct Request {
  bool supervised = false;
  /// Send the catalogue and leave the GPU alone. With a CUPTI state, only load CUPTI, and send its
  /// facts.
  bool catalogue = false;
  std::string state = "none";
  /// A CUDA ordinal or a GPU's UUID.
  std::string device = "0";
  /// The folder that holds libcuda.so.1, and the path of the CUPTI library. Empty means the
  /// system's.
  std::string driver;
  std::string cupti;
  std::vector<std::string> rows;
  /// The start-up phases that the rows report. If there are any, the worker does only a cold start.
  std::vector<std::string> phases;
  /// Skip the rows unless exactly this many GPUs are visible; 0 takes any number.
  std::size_t gpus = 0;
  /// Skip the rows unless other processes can use the GPU at the same time.
  bool shares_gpu = false;
  /// An empty folder for the barrier at which the copies of this process wait.
  std::string barrier_folder;
  /// Set in a round of a soak. Cases that repeat their work then go on for longer.
  bool soak = false;
  /// "first" or "second", if it takes turns with another worker.
  std::string turn;
  /// The name that the worker of a quick check takes in /proc.
  std::string process_name;
  ReplayChoice replay;

  bool operator==(const Request&) const = default;
};

std::vector<std::string> to_arguments(const Request& request);

/// Removes the request's flags from `arguments`, and leaves the rest in order.
Request take_request(std::vector<std::string>& arguments);

}  // namespace graphbench::protocol
