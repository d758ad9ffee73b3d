#pragma once

namespace graphbench {

const char* version();
/// The commit built from, with "-dirty" if files differed from it; "unknown" outside git.
const char* commit();
/// "release" or "debug".
const char* build_type();

}  // namespace graphbench
