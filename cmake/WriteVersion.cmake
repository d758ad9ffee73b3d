# Runs at every build. OUTPUT is rewritten only when the commit changes.
set(commit unknown)
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git -C ${SOURCE} describe --always --dirty --abbrev=12 --exclude=*
    OUTPUT_VARIABLE described RESULT_VARIABLE status OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(status EQUAL 0)
    set(commit ${described})
  endif()
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "support/version.h"
const char* graphbench::version() { return "@VERSION@"; }
const char* graphbench::commit() { return "@commit@"; }
const char* graphbench::build_type() { return "@BUILD_TYPE@"; }
]] @ONLY)
