# The manual is written for a checkout. An installation has graphbench on the PATH, its examples in
# another folder, and no results/, so its copy of each page is adjusted to that.
install(FILES LICENSE NOTICE DESTINATION share/doc/graphbench)
install(DIRECTORY docs/images DESTINATION share/doc/graphbench/docs)
install(CODE "set(source [[${PROJECT_SOURCE_DIR}]])")
install(CODE [=[
  file(GLOB pages RELATIVE "${source}" "${source}/*.md" "${source}/docs/*.md")
  foreach(page IN LISTS pages)
    file(READ "${source}/${page}" text)
    string(REGEX REPLACE "<!-- checkout -->\n[^<]*<!-- end -->\n+" "" text "${text}")
    string(REGEX REPLACE "([ \n`])\\./graphbench" "\\1graphbench" text "${text}")
    string(REGEX REPLACE "\\]\\((\\.\\./)?examples/" "](../../graphbench/examples/" text "${text}")
    if(page MATCHES ^docs/)
      string(REPLACE "](../../graphbench/" "](../../../graphbench/" text "${text}")
    endif()
    string(REGEX REPLACE "\\[([^]]*)\\]\\((\\.\\./)?results/[^)]*\\)"
      "\\1 (`results/` in the source)" text "${text}")
    set(file "${CMAKE_INSTALL_PREFIX}/share/doc/graphbench/${page}")
    file(WRITE "$ENV{DESTDIR}${file}" "${text}")
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${file}")
  endforeach()
]=])
