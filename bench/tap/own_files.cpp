#include "bench/tap/own_files.h"

#include <sys/resource.h>

#include <cstdio>

#include "bench/protocol/tap.h"

namespace graphbench::tap {

void check_file_size(std::size_t size) {
  rlimit limit{};
  check_system(getrlimit(RLIMIT_FSIZE, &limit), "getrlimit");
  if (size > limit.rlim_cur) throw std::system_error(EFBIG, std::generic_category());
}

void report_file_error(const std::string& folder, const std::error_code& error) {
  const std::string none = folder + "/" + protocol::tap_error_file(0);
  const std::string found = folder + "/" + protocol::tap_error_file(error.value());
  // If the file has gone, another process has reported first.
  if (std::rename(none.c_str(), found.c_str()) != 0 && errno != ENOENT)
    std::fprintf(stderr, "graphbench cannot watch this process: %s\n", error.message().c_str());
}

}  // namespace graphbench::tap
