#include "bench/process/listening.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <sstream>

#include "bench/process/activity.h"
#include "support/posix.h"
#include "support/strings.h"

namespace graphbench::runner {
namespace {

/// Returns the listening TCP sockets of the process's network namespace, spelled as the links in
/// /proc/PID/fd spell them.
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

bool holds_one_of(int pid, const std::set<std::string>& sockets) {
  // The process may end, or close a descriptor, at any moment.
  std::error_code gone;
  for (std::filesystem::directory_iterator each(fmt::format("/proc/{}/fd", pid), gone);
       each != std::filesystem::directory_iterator(); each.increment(gone)) {
    if (sockets.contains(std::filesystem::read_symlink(each->path(), gone))) return true;
  }
  return false;
}

}  // namespace

bool is_listening(int pid) {
  const std::set<std::string> sockets = listening_sockets(pid);
  const auto listens = [&](int process) { return holds_one_of(process, sockets); };
  return !sockets.empty() && (listens(pid) || std::ranges::any_of(descendants_of(pid), listens));
}

}  // namespace graphbench::runner
