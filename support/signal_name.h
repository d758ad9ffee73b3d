#pragma once

#include <string>

namespace graphbench {

/// Such as "SIGSEGV".
std::string signal_name(int signal);

}  // namespace graphbench
