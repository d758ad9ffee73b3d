#pragma once

#include <filesystem>

#include "bench/protocol/request.h"
#include "bench/runner/supervisor.h"

namespace graphbench::runner {

/// What is measured: a worker build, and the GPU, libraries and environment that it gets.
struct Setup {
  /// Empty means the one beside this program.
  std::string worker;
  std::string device = "0";
  std::string driver;
  std::string cupti;
  /// On top of graphbench's own environment.
  Environment environment;
};

/// Makes the paths absolute. Throws UsageError if one does not lead to what it should.
Setup validated(Setup setup);

Environment worker_environment(const Setup& setup);

/// `request` says what to run; the set-up adds where.
Command worker_command(const Setup& setup, protocol::Request request);

Command probe_command(const Setup& setup, const std::string& pci_address);

/// Asks the worker for its rows, which touches no GPU. Throws UsageError if it does not answer;
/// returns no rows if the user interrupts.
std::vector<protocol::Row> read_catalogue(const Setup& setup, const Executor& execute);

}  // namespace graphbench::runner
