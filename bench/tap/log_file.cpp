#include "bench/tap/log_file.h"

#include <fcntl.h>
#include <unistd.h>
#include "bench/tap/own_files.h"

namespace graphbench::tap {

using protocol::ProcessLog;

// No descriptor is kept, because a program may close those that it did not open.
LogFile::LogFile(const std::string& folder) : folder_(folder), path_(folder + "/new-XXXXXX") {
  check_file_size(sizeof(ProcessLog));
  const Descriptor file(check_system(mkostemp(path_.data(), O_CLOEXEC), "mkostemp"));
  check_system(ftruncate(file.get(), sizeof(ProcessLog)), "ftruncate");
  log_ = file_.emplace(file, sizeof(ProcessLog)).as<ProcessLog>();
  allocate({file_->as<std::byte>(), offsetof(ProcessLog, ranges)});
  allocate(std::as_writable_bytes(std::span(log_->ranges).first(kBlock)));
  allocate(std::as_writable_bytes(std::span(log_->graphs).first(kBlock)));
  // On a full disk even reading a page that has no room is fatal, so only now may the runner see
  // it. The first name stays, so that no other process can choose it.
  const std::string shown =
      folder + "/" + protocol::kTapLogPrefix + path_.substr(folder.size() + 1);
  check_system(symlink(path_.c_str(), shown.c_str()), "symlink");
}

void LogFile::allocate(std::span<std::byte> bytes) const {
  const Descriptor file(check_system(open(path_.c_str(), O_RDWR | O_CLOEXEC), "open"));
  const off_t offset = bytes.data() - file_->as<std::byte>();
  check_file_size(offset + bytes.size());
  if (const int error = posix_fallocate(file.get(), offset, std::ssize(bytes)))
    throw std::system_error(error, std::generic_category(), path_);
  std::ranges::fill(bytes, std::byte());
}

bool LogFile::reserve_bytes(std::span<std::byte> bytes) const {
  try {
    allocate(bytes);
    return true;
  } catch (const std::system_error& error) {
    report_file_error(folder_, error.code());
    return false;
  }
}

void LogFile::add_fact(const std::string& key, const std::string& value) const {
  log_->facts.append(key + "=" + value + "\n");
}

}  // namespace graphbench::tap
