#include "tests/harness/results.h"

#include <sstream>

namespace graphbench::test {

void RunTest::TearDown() {
  for (const int pid : arrivals("")) {
    EXPECT_TRUE(eventually([&] { return !is_alive(pid); })) << pid << " was left behind";
  }
}

Arguments RunTest::command(const Arguments& flags) const {
  return Arguments{kGraphbench, "--benchmark_repetitions=3",
                   "--benchmark_out=" + scratch.path("results.json")} +
         flags;
}

Environment RunTest::variables(const std::string& script) const {
  return {{"FAKE_SCRIPT", script}, {"FAKE_LOG", scratch.path("arrivals")}};
}

Finished RunTest::run(const Arguments& flags, const std::string& script, Environment more) const {
  more.merge(variables(script));
  return run_program(command(flags), more);
}

Json RunTest::results() const {
  return Json::parse(scratch.read("results.json"));
}

std::string RunTest::context(const std::string& key) const {
  return results().at("context").value(key, "(absent)");
}

std::vector<Json> RunTest::rows(const std::string& name) const {
  std::vector<Json> found;
  const Json all = results();
  for (const Json& row : all.at("benchmarks")) {
    if (row.at("name") == name && row.at("run_type") == "iteration") found.push_back(row);
  }
  return found;
}

std::string RunTest::outcomes(const std::string& name) const {
  std::string letters;
  for (const Json& row : rows(name)) {
    if (row.value("error_occurred", false)) {
      letters += 'F';
    } else {
      letters += row.value("skipped", false) ? 's' : '.';
    }
  }
  return letters;
}

std::string RunTest::first_error(const std::string& name) const {
  for (const Json& row : rows(name)) {
    if (row.contains("error_message")) return row.at("error_message");
  }
  return "";
}

std::vector<int> RunTest::arrivals(const std::string& place) const {
  std::vector<int> pids;
  std::istringstream log(scratch.read("arrivals"));
  std::string where;
  for (int pid = 0; log >> where >> pid;) {
    if (place.empty() || where == place) pids.push_back(pid);
  }
  return pids;
}

bool RunTest::arrived_in_order(const std::string& first, const std::string& second) const {
  const std::string log = "\n" + scratch.read("arrivals");
  const std::size_t later = log.find("\n" + second + " ");
  return later != std::string::npos && log.find("\n" + first + " ") < later;
}

}  // namespace graphbench::test
