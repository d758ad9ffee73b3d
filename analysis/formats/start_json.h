#pragma once

#include "analysis/formats/json_input.h"
#include "analysis/formats/json_output.h"
#include "model/start_account.h"

/// The account of a start, as an audit and `doctor` write it.
namespace graphbench {

/// Only the longest few details of each part are written.
OutputJson start_json(const StartAccount& account);
/// Throws ContentError.
StartAccount read_start(const JsonValue& start);

double in_seconds(double nanoseconds);
/// Reads a time that is stored in units of `unit` nanoseconds, and returns nanoseconds. Throws
/// ContentError.
double read_time(const JsonValue& value, std::int64_t unit);

}  // namespace graphbench
