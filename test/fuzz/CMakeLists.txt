add_library(clsolve_fuzz_targets STATIC files.cpp targets.cpp)
if(BUILD_SHARED_LIBS)
  # The cache's files are not part of the API, so a shared library does not export their reader.
  target_sources(clsolve_fuzz_targets PRIVATE
    "${PROJECT_SOURCE_DIR}/lib/runtime/cache_folder.cpp" "${PROJECT_SOURCE_DIR}/lib/core/output_file.cpp"
    "${PROJECT_SOURCE_DIR}/lib/core/temporary_file.cpp")
endif()
target_include_directories(clsolve_fuzz_targets PUBLIC .. "${PROJECT_SOURCE_DIR}/lib")
target_link_libraries(clsolve_fuzz_targets PUBLIC clsolve::clsolve PRIVATE clsolve_files fmt::fmt ZLIB::ZLIB)

if(CLSOLVE_BUILD_FUZZER)
  add_executable(clsolve-fuzz fuzzer.cpp)
  target_link_libraries(clsolve-fuzz PRIVATE clsolve_fuzz_targets)
  target_link_options(clsolve-fuzz PRIVATE -fsanitize=fuzzer)
endif()
