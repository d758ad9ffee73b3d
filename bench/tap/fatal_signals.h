#pragma once

namespace graphbench::tap {

/// Has `note` called with a signal that is about to end the process, because a parent such as a
/// shell's pipeline may hide that from the runner. A signal that the program handles is left alone.
void watch_fatal_signals(void (*note)(int signal));

}  // namespace graphbench::tap
