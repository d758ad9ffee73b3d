#pragma once

namespace graphbench::runner {

/// Whether the process, or one that it has started, listens on a TCP port.
bool is_listening(int pid);

}  // namespace graphbench::runner
