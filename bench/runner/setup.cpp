#include "bench/runner/setup.h"

#include <fmt/format.h>
#include <unistd.h>

#include <regex>

#include "analysis/text.h"
#include "support/errors.h"

namespace graphbench::runner {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWorkerName = "graphbench-worker";
constexpr Nanoseconds kCatalogueTimeout = 30 * kSecond;

void require_file(const fs::path& path, const std::string& flag) {
  std::error_code error;
  if (fs::is_regular_file(path, error)) return;
  throw UsageError(fmt::format("{}: cannot use {}: {}", flag, path.string(),
                               error ? error.message() : "it is not a file"));
}

}  // namespace

fs::path beside_this_program(const char* name) {
  return own_executable().parent_path() / name;
}

Setup validated(Setup setup) {
  if (setup.worker.empty()) {
    setup.worker = beside_this_program(kWorkerName);
    if (!fs::exists(setup.worker)) {
      throw UsageError(fmt::format(
          "{} does not exist. A build without CUDA has no worker; name one with --worker=FILE",
          setup.worker));
    }
  }
  require_file(setup.worker, "--worker");
  setup.worker = fs::absolute(setup.worker);
  if (!setup.driver.empty()) {
    require_file(fs::path(setup.driver) / "libcuda.so.1", "--driver");
    setup.driver = fs::canonical(setup.driver);
    if (setup.driver.find_first_of(":;") != std::string::npos) {
      throw UsageError("--driver: the loader cannot search a folder with ':' or ';' in its path");
    }
  }
  if (!setup.cupti.empty()) {
    require_file(setup.cupti, "--cupti");
    setup.cupti = fs::canonical(setup.cupti);
  }
  for (auto& [name, tool] : setup.tools) {
    require_file(tool.program, "--" + name);
    tool.program = fs::absolute(tool.program);
  }
  if (!std::regex_match(setup.device, std::regex("0|[1-9][0-9]{0,3}|GPU-[-0-9a-f]{36}"))) {
    throw UsageError(fmt::format(
        "--device={}: give a number from 0, or a UUID as nvidia-smi -L prints it", setup.device));
  }
  return setup;
}

Environment worker_environment(const Setup& setup) {
  Environment environment = setup.environment;
  environment.merge(own_environment());
  // Google Benchmark reads its flags from these too, and they are meant for the runner.
  std::erase_if(environment,
                [](const auto& entry) { return entry.first.starts_with("BENCHMARK_"); });
  if (!setup.driver.empty()) {
    // The driver loads its JIT compiler by name, and must find its own.
    std::string& search_path = environment["LD_LIBRARY_PATH"];
    search_path = setup.driver + (search_path.empty() ? "" : ":") + search_path;
  }
  return environment;
}

Command worker_command(const Setup& setup, protocol::Request request) {
  request.supervised = true;
  request.device = setup.device;
  request.driver = setup.driver;
  request.cupti = setup.cupti;
  Command command{protocol::to_arguments(request), worker_environment(setup)};
  command.arguments.insert(command.arguments.begin(), setup.worker);
  return command;
}

Command probe_command(const Setup& setup, const std::string& pci_address) {
  return {{beside_this_program("graphbench-probe"), pci_address}, worker_environment(setup)};
}

std::vector<protocol::Row> read_catalogue(const Setup& setup, const Executor& execute) {
  const Transcript transcript =
      execute(worker_command(setup, {.catalogue = true}), {kCatalogueTimeout}).front();
  if (transcript.ending.kind == Ending::Kind::interrupted) return {};
  const auto* catalogue = transcript.find<protocol::Catalogue>();
  const std::optional<Fault> fault = find_fault(transcript);
  if (catalogue != nullptr && !catalogue->rows.empty() && !fault) return catalogue->rows;
  const std::string_view output = trimmed(transcript.output_tail);
  throw UsageError(fmt::format("the worker {} did not list its benchmarks: {}{}{}", setup.worker,
                               fault ? fault->message : "it has none",
                               output.empty() ? "" : ". It wrote: ", output));
}

CuptiChoice find_cupti(const Setup& setup, const std::string& state, const Executor& execute) {
  const Transcript transcript =
      execute(worker_command(setup, {.catalogue = true, .state = state}), {kCatalogueTimeout})
          .front();
  if (const auto* failure = transcript.find<protocol::Failure>())
    return {.absence = failure->message};
  return {transcript.facts()["cupti_library"]};
}

std::string setup_flags(const Setup& setup) {
  std::string flags;
  const auto add = [&](const std::string& flag, const std::string& value,
                       const std::string& usual = "") {
    if (value != usual) flags += fmt::format(" --{}={}", flag, shell_quoted(value));
  };
  add("worker", setup.worker, beside_this_program(kWorkerName));
  add("device", setup.device, "0");
  add("driver", setup.driver);
  add("cupti", setup.cupti);
  for (const auto& [name, tool] : setup.tools) add(name, tool.program);
  for (const auto& [name, value] : setup.environment) add("env", fmt::format("{}={}", name, value));
  return std::string(trimmed(flags));
}

}  // namespace graphbench::runner
