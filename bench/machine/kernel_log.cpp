#include "bench/machine/kernel_log.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "support/strings.h"

namespace graphbench::runner {

KernelLog::KernelLog(From from)
    : log_(open(host_path("/dev/kmsg").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  if (log_.is_open() && (from == From::boot || lseek(log_.get(), 0, SEEK_END) >= 0)) return;
  problem_ = std::strerror(errno);
  log_.close();
}

std::vector<Xid> KernelLog::take_xids() {
  // A driver in trouble can log without end.
  constexpr std::size_t kMostBytes = 16 << 20;
  std::string records;
  while (log_.is_open() && records.size() < kMostBytes) {
    try {
      const std::string more = read_some(log_.get());
      if (more.empty()) break;
      records += more;
    } catch (const std::system_error& error) {
      if (error.code() == std::errc::broken_pipe) continue;  // the kernel overwrote some records
      if (error.code() != std::errc::resource_unavailable_try_again)
        problem_ = error.code().message();
      break;
    }
  }
  std::vector<Xid> xids;
  for (const std::string& record : split(records, '\n')) {
    // "priority,sequence,microseconds,flags;message"
    std::optional<Xid> xid = parse_xid(record);
    const std::vector<std::string> fields = xid ? split(record, ',') : std::vector<std::string>();
    if (fields.size() <= 2) continue;
    xid->logged_at = std::atoll(fields[2].c_str()) * kMicrosecond;
    xids.push_back(*xid);
  }
  return xids;
}

}  // namespace graphbench::runner
