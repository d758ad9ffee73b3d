# graphbench_embed_text(TARGET FUNCTION FILE...): gives TARGET the function graphbench::FUNCTION(),
# which returns the files as support/embedded_text.h says. Their paths are from the project's root.
function(graphbench_embed_text target function)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  set(symbols "")
  set(entries "")
  foreach(file IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER graphbench_${file} symbol)
    string(APPEND symbols "asm(R\"(.pushsection .rodata\n${symbol}:\n"
      ".incbin \"${PROJECT_SOURCE_DIR}/${file}\"\n.byte 0\n.popsection)\");\n"
      "extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${symbol}[];\n")
    string(APPEND entries "{\"${file}\", ${symbol}},")
    set_property(SOURCE ${source} APPEND PROPERTY OBJECT_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
  endforeach()
  file(CONFIGURE OUTPUT ${source} CONTENT [[
#include "support/embedded_text.h"
@symbols@
namespace graphbench {
std::vector<EmbeddedText> @function@() { return {@entries@}; }
}
]] @ONLY)
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${source})
endfunction()
