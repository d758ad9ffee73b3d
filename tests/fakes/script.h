#pragma once

#include <string>

/// Makes the fakes misbehave on cue. FAKE_SCRIPT holds cues such as "cuInit=segv@2;exit=hang":
/// a place, an action, and optionally which arrival there (from 1) it applies to. Arrivals are
/// logged with their pids to the file named by FAKE_LOG, and counted across processes from it.
///
/// Actions: segv, abort, raise:SIGNAL (which lets handlers run), hang, sleep:MS, spin_user:MS,
/// spin_system:MS, exit:STATUS, orphan (leaves a process in a session of its own), lock (one that
/// all the fakes share, held through the place's other actions), socket:MS (waits on one), and
/// return:N, whose meaning is the caller's.
namespace fake {

/// Logs the arrival and acts. Returns the N of a "return" action, or 0.
int arrive(const std::string& place);

}  // namespace fake
