#include "bench/protocol/request.h"

#include <string_view>

namespace graphbench::protocol {
namespace {

bool read_value(const std::string& argument, std::string_view flag, std::string& value) {
  if (!argument.starts_with(flag)) return false;
  value = argument.substr(flag.size());
  return true;
}

bool add_value(const std::string& argument, std::string_view flag, std::vector<std::string>& list) {
  if (!argument.starts_with(flag)) return false;
  list.push_back(argument.substr(flag.size()));
  return true;
}

bool read_argument(const std::string& argument, Request& request) {
  if (argument == "--supervised") return request.supervised = true;
  if (argument == "--catalogue") return request.catalogue = true;
  if (argument == "--shares-gpu") return request.shares_gpu = true;
  if (argument == "--soak") return request.soak = true;
  if (argument == "--remove-features") return request.replay.removes_features = true;
  if (std::string count; read_value(argument, "--gpus=", count)) {
    request.gpus = std::stoul(count);
    return true;
  }
  return add_value(argument, "--row=", request.rows) ||
         add_value(argument, "--phase=", request.phases) ||
         add_value(argument, "--replay=", request.replay.files) ||
         read_value(argument, "--graph=", request.replay.graphs) ||
         read_value(argument, "--profiler=", request.state) ||
         read_value(argument, "--device=", request.device) ||
         read_value(argument, "--driver=", request.driver) ||
         read_value(argument, "--meeting=", request.barrier_folder) ||
         read_value(argument, "--name=", request.process_name) ||
         read_value(argument, "--turn=", request.turn) ||
         read_value(argument, "--cupti=", request.cupti);
}

}  // namespace

std::vector<std::string> to_arguments(const Request& request) {
  std::vector<std::string> arguments = {"--profiler=" + request.state,
                                        "--device=" + request.device};
  if (request.supervised) arguments.emplace_back("--supervised");
  if (request.catalogue) arguments.emplace_back("--catalogue");
  if (request.shares_gpu) arguments.emplace_back("--shares-gpu");
  if (request.soak) arguments.emplace_back("--soak");
  if (!request.barrier_folder.empty()) arguments.push_back("--meeting=" + request.barrier_folder);
  if (!request.turn.empty()) arguments.push_back("--turn=" + request.turn);
  if (!request.process_name.empty()) arguments.push_back("--name=" + request.process_name);
  if (request.gpus > 0) arguments.push_back("--gpus=" + std::to_string(request.gpus));
  if (!request.driver.empty()) arguments.push_back("--driver=" + request.driver);
  if (!request.cupti.empty()) arguments.push_back("--cupti=" + request.cupti);
  if (request.replay.removes_features) arguments.emplace_back("--remove-features");
  if (!request.replay.graphs.empty()) arguments.push_back("--graph=" + request.replay.graphs);
  for (const std::string& file : request.replay.files) arguments.push_back("--replay=" + file);
  for (const std::string& row : request.rows) arguments.push_back("--row=" + row);
  for (const std::string& phase : request.phases) arguments.push_back("--phase=" + phase);
  return arguments;
}

Request take_request(std::vector<std::string>& arguments) {
  Request request;
  std::vector<std::string> others;
  for (std::string& argument : arguments) {
    if (!read_argument(argument, request)) others.push_back(std::move(argument));
  }
  arguments = std::move(others);
  return request;
}

}  // namespace graphbench::protocol
