#include "bench/tap/log_file.h"

#include <fcntl.h>
#include <unistd.h>

namespace graphbench::tap {

using protocol::ProcessLog;

// No descriptor is kept, because a program may close those that it did not open.
LogFile::LogFile(const std::string& folder)
    : path_(folder + "/" + protocol::kTapLogPrefix + "XXXXXX") {
  const Descriptor file(check_system(mkostemp(path_.data(), O_CLOEXEC), "mkostemp"));
  check_system(ftruncate(file.get(), sizeof(ProcessLog)), "ftruncate");
  log_ = file_.emplace(file, sizeof(ProcessLog)).as<ProcessLog>();
  const std::span header(file_->as<std::byte>(), offsetof(ProcessLog, ranges));
  if (!reserve(header) || !reserve(std::span(log_->ranges).first(kBlock)) ||
      !reserve(std::span(log_->graphs).first(kBlock)))
    throw std::system_error(ENOSPC, std::generic_category(), path_);
}

bool LogFile::reserve_bytes(std::span<std::byte> bytes) const {
  const Descriptor file(open(path_.c_str(), O_RDWR | O_CLOEXEC));
  const off_t offset = bytes.data() - file_->as<std::byte>();
  if (!file.is_open() || posix_fallocate(file.get(), offset, std::ssize(bytes)) != 0) return false;
  std::ranges::fill(bytes, std::byte());
  return true;
}

void LogFile::add_fact(const std::string& key, const std::string& value) const {
  log_->facts.append(key + "=" + value + "\n");
}

}  // namespace graphbench::tap
