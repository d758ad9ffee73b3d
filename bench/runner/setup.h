#pragma once

#include <filesystem>

#include "bench/protocol/request.h"
#include "bench/runner/supervisor.h"

namespace graphbench::runner {

/// Which program stands for an external profiler.
struct ToolChoice {
  std::string program;
  std::string version;
  /// If it was looked for and is not there: why its rows are skipped.
  std::string absence;
};

/// What is measured: a worker build, and the GPU, libraries and environment that it gets.
struct Setup {
  /// Empty means the one beside this program.
  std::string worker;
  std::string device = "0";
  std::string driver;
  std::string cupti;
  /// On top of graphbench's own environment.
  Environment environment;
  /// By the name of the tool's flag.
  std::map<std::string, ToolChoice> tools;
  /// Where the tools' traces go; empty for nowhere.
  std::string kept_traces;
};

std::filesystem::path beside_this_program(const char* name);

/// Makes the paths absolute. Throws UsageError if one does not lead to what it should.
Setup validated(Setup setup);

Environment worker_environment(const Setup& setup);

/// `request` says what to run; the set-up adds where.
Command worker_command(const Setup& setup, protocol::Request request);

/// For the GPU at that address, or for every GPU with "all".
Command probe_command(const Setup& setup, const std::string& pci_address);

/// Asks the worker for its rows, which touches no GPU. Throws UsageError if it does not answer;
/// returns no rows if the user interrupts.
std::vector<protocol::Row> read_catalogue(const Setup& setup, const Executor& execute);

struct CuptiChoice {
  std::string library;
  /// Why there is none, if so.
  std::string absence;
};

/// Has the worker load CUPTI for this state. That touches no GPU either.
CuptiChoice find_cupti(const Setup& setup, const std::string& state, const Executor& execute);

/// The flags that would give this set-up, quoted for a shell.
std::string setup_flags(const Setup& setup);

}  // namespace graphbench::runner
