# The licences of what a conda-forge build bundles, which must go with it. Most are only in conda's
# package cache, which may be emptied, so the build keeps a copy.
set(licences ${PROJECT_BINARY_DIR}/licences)
cmake_path(SET conda_prefix NORMALIZE ${fmt_DIR}/../../..)
if(NOT EXISTS ${conda_prefix}/conda-meta)
  return()
endif()

# The licence of CUPTI's package is that of the whole CUDA Toolkit.
foreach(package benchmark cli11 cuda-cupti fmt libboost-headers nlohmann_json)
  file(GLOB record ${conda_prefix}/conda-meta/${package}-[0-9]*.json)
  if(record)
    file(READ ${record} facts)
    string(JSON unpacked ERROR_VARIABLE unrecorded GET "${facts}" extracted_package_dir)
    file(GLOB texts ${unpacked}/info/licenses/*)
    file(COPY ${texts} DESTINATION ${licences}/${package})
  endif()
endforeach()
install(DIRECTORY ${licences}/ ${conda_prefix}/share/licenses/libstdc++
  DESTINATION share/doc/graphbench/licences OPTIONAL)
