#include "bench/process/listening.h"

#include <iterator>
#include <set>
#include <sstream>

#include "bench/process/activity.h"
#include "support/posix.h"
#include "support/strings.h"

namespace graphbench::runner {
namespace {

/// As the links in /proc/PID/fd name them.
std::set<std::string> listening_sockets(int pid) {
  constexpr std::size_t kStateField = 3;
  constexpr std::size_t kInodeField = 9;
  std::set<std::string> sockets;
  for (const char* table : {"tcp", "tcp6"}) {
    const auto text = read_system_file(fmt::format("/proc/{}/net/{}", pid, table));
    for (const std::string& line : split(text.value_or(""), '\n')) {
      std::istringstream words(line);
      const std::vector<std::string> fields(std::istream_iterator<std::string>(words), {});
      if (fields.size() > kInodeField && fields[kStateField] == "0A")
        sockets.insert(fmt::format("socket:[{}]", fields[kInodeField]));
    }
  }
  return sockets;
}

}  // namespace

bool is_listening(int pid) {
  const std::set<std::string> sockets = listening_sockets(pid);
  if (sockets.empty()) return false;
  std::vector<int> processes = descendants_of(pid);
  processes.push_back(pid);
  for (const int process : processes) {
    const std::filesystem::path folder = fmt::format("/proc/{}/fd", process);
    for (const int descriptor : numbered_entries(folder)) {
      std::error_code has_closed;
      if (sockets.contains(
              std::filesystem::read_symlink(folder / std::to_string(descriptor), has_closed)))
        return true;
    }
  }
  return false;
}

}  // namespace graphbench::runner
