# A tree that can be moved, and that needs only the C library and the NVIDIA driver.
set(private_libraries lib/graphbench)
set(programs graphbench graphbench-probe graphbench-start-control)
if(GRAPHBENCH_CUDA)
  list(APPEND programs graphbench-worker)
endif()

# Takes the build machine's folders out of an installed file. A node would search them for libc and
# libcuda, inside timed phases and before its own, and another user there may own them.
function(install_search_path target folder)
  install(CODE "file(RPATH_SET NEW_RPATH [[$<TARGET_PROPERTY:${target},INSTALL_RPATH>]]
    FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>\")")
endfunction()

# Changing the path at installation would pad it, in the build, with entries that mean "./".
set(one_search_path BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(${programs} PROPERTIES
  INSTALL_RPATH $ORIGIN/../${private_libraries} ${one_search_path})
install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET needed
  RUNTIME DESTINATION bin)
foreach(program IN LISTS programs)
  install_search_path(${program} bin)
endforeach()

if(GRAPHBENCH_CUDA)
  # conda-forge's compiler gives every file a search path, and these go into users' programs.
  foreach(library graphbench-tap graphbench-redirect)
    install(TARGETS ${library} LIBRARY DESTINATION bin)
    install(CODE "file(RPATH_REMOVE
      FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/bin/$<TARGET_FILE_NAME:${library}>\")")
  endforeach()
  set_target_properties(graphbench_api PROPERTIES INSTALL_RPATH $ORIGIN ${one_search_path})
  install(TARGETS graphbench_api EXPORT graphbench LIBRARY DESTINATION ${private_libraries})
  install_search_path(graphbench_api ${private_libraries})
  install(FILES bench/api/graphbench.h DESTINATION include)
  install(EXPORT graphbench NAMESPACE graphbench:: FILE graphbench-config.cmake
    DESTINATION lib/cmake/graphbench)
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(graphbench-config-version.cmake COMPATIBILITY AnyNewerVersion)
  install(FILES ${PROJECT_BINARY_DIR}/graphbench-config-version.cmake
    DESTINATION lib/cmake/graphbench)
  if(GRAPHBENCH_CUPTI_LIBRARY)
    file(REAL_PATH ${GRAPHBENCH_CUPTI_LIBRARY} cupti_file)
    install(PROGRAMS ${cupti_file} DESTINATION ${private_libraries}
      RENAME libcupti.so.${CUDAToolkit_VERSION_MAJOR})
  else()
    install(CODE [[message(WARNING "The toolkit has no CUPTI library, so none is bundled.")]])
  endif()
endif()

# The system's own C++ library stays out: a copy would hide a newer one from users' workers.
install(RUNTIME_DEPENDENCY_SET needed DESTINATION ${private_libraries}
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so"
  POST_EXCLUDE_REGEXES "^(/usr)?/lib.*/lib(stdc\\+\\+|gcc_s)\\.so")

install(PROGRAMS analysis/ci/graphbench-ci DESTINATION bin)
install(PROGRAMS analysis/ci/fleet.sbatch DESTINATION share/graphbench)
install(DIRECTORY examples recordings DESTINATION share/graphbench USE_SOURCE_PERMISSIONS)
include(${CMAKE_CURRENT_LIST_DIR}/InstallDocs.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/InstallLicences.cmake)

set(flavour analysis)
if(GRAPHBENCH_CUDA)
  set(flavour cuda${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR})
endif()
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME graphbench-${PROJECT_VERSION}-${flavour}-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
