#pragma once

namespace graphbench::protocol {

/// From now on, a fatal signal sends a Crash event, and then takes the course that it would have
/// taken.
void report_crashes();

}  // namespace graphbench::protocol
