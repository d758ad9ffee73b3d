// nsys, ncu or compute-sanitizer, by the name that it is called by. Like the real ones it starts
// its target in a session of its own, and hides a signal in an exit status. Its script's places are
// "version" (return:N is the exit status), "tool" (before the target starts), "export" (after it),
// and "trace", where return:N picks a Trace.
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <span>

#include "model/proof.h"
#include "support/pattern.h"
#include "support/posix.h"
#include "support/shared_library.h"
#include "tests/fakes/script.h"

namespace {

using namespace graphbench;
using Words = std::vector<std::string>;

enum Trace {
  good,
  empty,
  absent,
  raw_stream,
  empty_raw_stream,
  two_errors,
  not_permitted,
  busy,
  locked
};

std::string output_path(const Words& words, const std::string& flag, int pid) {
  const auto found =
      std::ranges::find_if(words, [&](const auto& word) { return word.starts_with(flag); });
  std::string path = *found == flag ? *(found + 1) : found->substr(flag.size());
  if (path.ends_with("%p")) path.replace(path.size() - 2, 2, std::to_string(pid));
  return Pattern("%%").replace_all(path, [](std::string_view) { return "%"; });
}

/// Each row gets a range, with five kernels in it unless `is_empty`.
void write_report(const std::string& path, const Words& words, bool is_empty) {
  std::string sql =
      "CREATE TABLE NVTX_EVENTS (text, start, end); CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL "
      "(start); CREATE TABLE DIAGNOSTIC_EVENT (severity, text); INSERT INTO DIAGNOSTIC_EVENT "
      "VALUES "
      "(1, 'Hardware tracing used for CUDA tracing.');";
  // A user's program has no rows, and one kernel.
  if (!is_empty && std::ranges::count(words, "/bin/sh") > 0)
    sql += "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (0);";
  int time = 0;
  for (const std::string& word : words) {
    if (!word.starts_with("--row=")) continue;
    time += 100;
    sql += fmt::format("INSERT INTO NVTX_EVENTS VALUES ('{}', {}, {});", word.substr(6), time,
                       time + 50);
    for (int kernel = 0; kernel < 5; ++kernel) {
      sql += fmt::format("INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES ({});",
                         is_empty ? 0 : time + kernel);
    }
  }
  const SharedLibrary sqlite("libsqlite3.so.0");
  void* database = nullptr;
  sqlite.get<int(const char*, void**)>("sqlite3_open")(path.c_str(), &database);
  sqlite.get<int(void*, const char*, void*, void*, void*)>("sqlite3_exec")(
      database, sql.c_str(), nullptr, nullptr, nullptr);
  sqlite.get<int(void*)>("sqlite3_close")(database);
}

int finish_as_nsys(const Words& words, int pid, int status, int trace) {
  for (int percent = 0; percent < 300; ++percent) fmt::print("\r[1/2] [{:<28}]", percent / 3);
  const std::string stem = output_path(words, "--output=", pid);
  if (trace == good || trace == empty) write_report(stem + ".sqlite", words, trace == empty);
  if (trace == raw_stream || trace == empty_raw_stream) {
    // Across the border of a reader's chunks.
    std::ofstream(stem + ".qdstrm")
        << std::string((1 << 20) - 4, 'x') << (trace == raw_stream ? kMarkerKernel : "");
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int finish_with_log(const Words& words, bool is_ncu, int status, int trace) {
  std::ofstream log(output_path(words, "--log-file", 0));
  if (trace == good) {
    log << (is_ncu ? "==PROF== Profiling \"graph\" - 0: 0%....50%....100% - 1 pass\n"
                   : "========= ERROR SUMMARY: 0 errors\n");
  }
  if (trace == two_errors)
    log << "========= Invalid __global__ write\n========= ERROR SUMMARY: 2 errors\n";
  if (trace == not_permitted) log << "==ERROR== ERR_NVGPUCTRPERM\n";
  if (trace == busy)
    log << "==ERROR== Profiling failed because a driver resource was unavailable.\n";
  if (trace == locked) log << "==ERROR== Failed to open lock file /tmp/nvidia/lock.1 for writing\n";
  if (trace >= two_errors) return 1;
  return WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

int run(std::span<char*> arguments) {
  const Words words(arguments.begin(), arguments.end());
  if (words.at(1) == "--version") {
    fmt::print("Fake Version 2031.4.1 (build 1)\n");
    return fake::arrive("version");
  }
  fake::arrive("tool");
  const std::filesystem::path home = environment_variable("HOME").value();
  if (std::ranges::count(words, "/bin/sh") == 0 && !words.front().ends_with("ncu"))
    std::ofstream(environment_variable("TMPDIR").value() + "/litter") << "x";
  if (const auto path = environment_variable("FAKE_CALLS")) {
    std::ofstream calls(*path, std::ios::app);
    for (const std::string& word : words) calls << word << ' ';
    calls << "in " << environment_variable("TMPDIR").value_or("") << " ";
    calls << read_system_file(home / ".config/NVIDIA Corporation/nsys-config.ini").value_or("")
          << '\n';
  }
  const auto target = std::ranges::find_if(
      words, [](const auto& word) { return word.ends_with("worker") || word == "/bin/sh"; });
  const pid_t pid = check_system(fork(), "fork");
  if (pid == 0) {
    setsid();
    check_system(execv(target->c_str(), &arguments[target - words.begin()]), "execv");
  }
  int status = 0;
  check_system(waitpid(pid, &status, 0), "waitpid");
  fake::arrive("export");
  const int trace = fake::arrive("trace");
  if (words.front().ends_with("nsys")) return finish_as_nsys(words, pid, status, trace);
  return finish_with_log(words, words.front().ends_with("ncu"), status, trace);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run({argv, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fake tool: %s\n", error.what());
    return 2;
  }
}
