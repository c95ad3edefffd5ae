add_test(NAME layers COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/layers_test.sh")

# These call what a shared library does not export.
if(BUILD_SHARED_LIBS)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_executable(clsolve-test-internal ${sources})
target_include_directories(clsolve-test-internal PRIVATE "${PROJECT_SOURCE_DIR}/lib")
target_compile_options(clsolve-test-internal PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
target_link_libraries(clsolve-test-internal PRIVATE clsolve_problems Boost::unit_test_framework fmt::fmt)

# No driver is visible to the first, which shows that it needs none.
add_test(NAME internal.no_device COMMAND clsolve-test-internal --run_test=!operators,uploads)
set_tests_properties(internal.no_device PROPERTIES ENVIRONMENT OCL_ICD_VENDORS=/nonexistent)
add_test(NAME internal.operators COMMAND clsolve-test-internal --run_test=operators,uploads)
