#include "tests/fakes/script.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <fstream>
#include <iostream>
#include <sstream>
#include <thread>
#include <vector>

namespace fake {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

/// Even a hang ends, so that a broken test leaves nothing for long.
constexpr milliseconds kHang{90'000};

int log_arrival(const std::string& place) {
  const char* path = std::getenv("FAKE_LOG");
  if (path == nullptr) return 1;
  std::ofstream(path, std::ios::app) << place + " " + std::to_string(getpid()) + "\n";
  // Only a cue with an "@" needs the count, which takes ever longer.
  const char* script = std::getenv("FAKE_SCRIPT");
  if (script == nullptr || std::string_view(script).find('@') == std::string_view::npos) return 1;
  std::ifstream log(path);
  int arrivals = 0;
  for (std::string line; std::getline(log, line);)
    arrivals += line.starts_with(place + " ") ? 1 : 0;
  return arrivals;
}

void spin(milliseconds duration, bool in_kernel) {
  const int zeros = open("/dev/zero", O_RDONLY);
  std::vector<char> buffer(1 << 22);
  for (const auto end = Clock::now() + duration; Clock::now() < end;) {
    if (in_kernel && read(zeros, buffer.data(), buffer.size()) < 0) std::abort();
    for (volatile int i = 0; !in_kernel && i < 100'000;) i = i + 1;
  }
  close(zeros);
}

void raise_without_core(int signal) {
  std::cerr << "last words \xff\x1b[31m\n";
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::raise(signal);
}

void crash(int signal) {
  std::signal(signal, SIG_DFL);  // past a sanitizer's handler
  raise_without_core(signal);
}

void leave_orphan() {
  // The parent goes on only once the child has left the session, and has closed its end.
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) std::abort();
  if (fork() != 0) {
    close(ends[1]);
    if (char none = 0; read(ends[0], &none, 1) != 0) std::abort();
    close(ends[0]);
    return;
  }
  setsid();
  log_arrival("orphan");
  close(ends[1]);
  std::this_thread::sleep_for(kHang);
  _exit(0);
}

void wait_on_socket(int duration_ms) {
  std::array<int, 2> ends{};
  const timeval timeout{duration_ms / 1000, duration_ms % 1000 * 1000L};
  char byte = 0;
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0 ||
      setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) != 0 ||
      recv(ends[0], &byte, 1, 0) >= 0) {
    std::abort();
  }
  for (const int end : ends) close(end);
}

int take_lock() {
  const char* path = std::getenv("FAKE_LOG");
  const int lock = path != nullptr ? open(path, O_RDONLY) : -1;
  if (lock < 0 || flock(lock, LOCK_EX) != 0) std::abort();
  return lock;
}

int act(const std::string& action) {
  const auto colon = action.find(':');
  const std::string verb = action.substr(0, colon);
  const int number = colon == std::string::npos ? 0 : std::stoi(action.substr(colon + 1));
  if (verb == "segv") crash(SIGSEGV);
  if (verb == "raise") raise_without_core(number);
  if (verb == "abort") crash(SIGABRT);
  if (verb == "hang") std::this_thread::sleep_for(kHang);
  if (verb == "sleep") std::this_thread::sleep_for(milliseconds(number));
  if (verb.starts_with("spin_")) spin(milliseconds(number), verb == "spin_system");
  if (verb == "exit") _exit(number);
  if (verb == "orphan") leave_orphan();
  if (verb == "socket") wait_on_socket(number);
  return verb == "return" ? number : 0;
}

}  // namespace

int arrive(const std::string& place) {
  const int arrival = log_arrival(place);
  const char* script = std::getenv("FAKE_SCRIPT");
  std::istringstream cues(script != nullptr ? script : "");
  int result = 0;
  int lock = -1;
  for (std::string cue; std::getline(cues, cue, ';');) {
    if (!cue.starts_with(place + "=")) continue;
    const std::string action = cue.substr(place.size() + 1);
    if (action == "lock") lock = take_lock();
    const auto at = action.find('@');
    if (at == std::string::npos || std::stoi(action.substr(at + 1)) == arrival) {
      result = act(action.substr(0, at));
    }
  }
  if (lock >= 0) close(lock);
  return result;
}

}  // namespace fake

// GCC's AddressSanitizer guesses the size of a library's thread-local storage from its address.
// Under LD_AUDIT it now and then guesses wrongly, and its search for leaks crashes.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char* __asan_default_options() {
  return "intercept_tls_get_addr=0";
}
