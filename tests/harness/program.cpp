#include "tests/harness/program.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "support/posix.h"

namespace graphbench::test {

Program::Program(Arguments arguments, const Environment& variables)
    : pid_(check_system(fork(), "fork")) {
  if (pid_ != 0) return;
  setpgid(0, 0);
  dup2(creat(output_.path("out").c_str(), S_IRWXU), STDOUT_FILENO);
  dup2(creat(output_.path("err").c_str(), S_IRWXU), STDERR_FILENO);
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  execvp(pointers.front(), pointers.data());
  _exit(127);
}

Program::~Program() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

Finished Program::wait() {
  int status = 0;
  check_system(waitpid(std::exchange(pid_, 0), &status, 0), "waitpid");
  return {WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status), output_.read("out"),
          output_.read("err")};
}

Finished run_program(const Arguments& arguments, const Environment& variables) {
  return Program(arguments, variables).wait();
}

void unpack(const std::string& archive, const Scratch& into) {
  const Finished tar = run_program({"tar", "-xf", archive, "-C", into.path()});
  if (tar.status != 0) throw std::runtime_error(tar.err);
}

bool eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 3000; ++attempt) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

bool is_alive(int pid) {
  const auto stat = read_system_file("/proc/" + std::to_string(pid) + "/stat");
  return stat && stat->find(") Z ") == std::string::npos;
}

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace graphbench::test
