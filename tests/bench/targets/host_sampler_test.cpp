// Looks at real Python processes from outside.
#include "bench/targets/host_sampler.h"

#include <gmock/gmock.h>

#include <set>

#include "bench/process/exported_symbols.h"
#include "bench/process/supervisor.h"
#include "support/strings.h"
#include "tests/harness/scratch.h"

namespace graphbench::test {
namespace {

/// For each state that lasted: its thread, and the script's lines and functions.
std::set<std::string> states_in_script(const trace::HostLog& log, const std::string& script) {
  constexpr std::array kThreads = {"runs", "reads", "waits", "sleeps"};
  std::set<std::string> found;
  for (const trace::HostProcess& process : log.processes) {
    for (const trace::HostState& state : process.states) {
      if (!state.stack) continue;
      std::string text =
          state.collects_garbage ? "collects" : kThreads.at(static_cast<std::size_t>(state.thread));
      for (const std::uint32_t number : log.stacks.at(state.stack.value_or(0))) {
        const trace::Frame& frame = log.frames.at(number);
        if (frame.file == script) text += fmt::format(" {}:{}", frame.function, frame.position);
      }
      found.insert(text);
    }
  }
  return found;
}

trace::HostLog looks_at(const std::vector<std::string>& command) {
  runner::Interrupts interrupts;
  runner::HostSampler sampler;
  const runner::Supervision supervision{.phase_timeout = 60 * kSecond,
                                        .look = [&](int pid) { return sampler.look(pid); }};
  const runner::Transcript ended =
      runner::supervise({command, own_environment(), {}, false}, supervision, interrupts).front();
  EXPECT_FALSE(ended.ending) << ended.output_tail;
  return sampler.finish();
}

// GRAPHBENCH_TEST_PYTHONS may list other interpreters, with colons between.
TEST(HostSampler, ReadsTheLinesOfPythonAfterAnExecAndInAChild) {
  const Scratch scratch;
  const std::string script = scratch.write("caf\u00e9.py", R"(import gc, os, threading, time
def spin():
    end = time.time() + 0.4
    while time.time() < end: pass
def slēep():
)" + std::string(300, '\n') + R"(    for _ in (
        0,):
        time.sleep(0.4)
def collect():
    gc.callbacks.append(lambda phase, _: phase == "start" and spin())
    gc.collect(), gc.callbacks.clear()
spin()
slēep()
thread = threading.Thread(target=spin)
thread.start(), thread.join()
os.wait() if os.fork() else collect()
)");
  for (const std::string& python :
       split(environment_variable("GRAPHBENCH_TEST_PYTHONS").value_or("/usr/bin/python3"), ':')) {
    const trace::HostLog log =
        looks_at({"/bin/sh", "-c", R"(sleep 0.05; exec "$@")", "sh", python, script});
    EXPECT_EQ(log.problem, "");
    EXPECT_THAT(
        states_in_script(log, script),
        testing::IsSupersetOf({"runs spin:4 <module>:312", "sleeps sl\u0113ep:308 <module>:313",
                               "waits <module>:315", "sleeps <module>:316",
                               "collects spin:4 <lambda>:310 collect:311 <module>:316"}))
        << python;
  }
}

TEST(HostSampler, StacksThatChangeWhileTheyAreReadStillReachTheScript) {
  const Scratch scratch;
  const std::string script = scratch.write("busy.py", R"(import ast, inspect, time
tree, end = ast.parse(inspect.getsource(ast)), time.time() + 3
while time.time() < end: ast.unparse(tree)
)");
  const trace::HostLog log = looks_at({"/usr/bin/python3", script});
  std::array<int, 2> by_whether_whole{};
  for (const std::vector<std::uint32_t>& stack : log.stacks) {
    const auto is_in = [&](const std::string& file) {
      return std::ranges::any_of(
          stack, [&](std::uint32_t each) { return log.frames.at(each).file.ends_with(file); });
    };
    if (is_in("/ast.py")) ++by_whether_whole.at(is_in(script) ? 1 : 0);
  }
  // A process that is paused in the middle of a call gives one that is cut, however often it is
  // read.
  EXPECT_GT(by_whether_whole[1], 0);
  EXPECT_LE(by_whether_whole[0], 2 + by_whether_whole[1] / 20);
}

TEST(ExportedSymbols, AFileThatIsCutShortOrIsNoProgramHasNone) {
  const Scratch scratch;
  const std::string python = read_system_file("/usr/bin/python3").value_or("");
  for (const std::size_t size : {0, 40, 64, 4096, 100'000})
    EXPECT_THAT(runner::exported_symbols(scratch.write("cut", python.substr(0, size)), {"Py_Main"}),
                testing::IsEmpty());
  EXPECT_THAT(runner::exported_symbols(scratch.path("absent"), {"Py_Main"}), testing::IsEmpty());
}

}  // namespace
}  // namespace graphbench::test
