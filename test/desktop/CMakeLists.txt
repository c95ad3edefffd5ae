find_package(Qt6 6.2 QUIET COMPONENTS Widgets Test)
find_program(XVFB_RUN xvfb-run)
if(NOT Qt6_FOUND OR NOT XVFB_RUN)
  return()
endif()

add_executable(clsolve-test-desktop heat_plate_test.cpp)
target_link_libraries(clsolve-test-desktop PRIVATE heat_plate Qt6::Test Boost::unit_test_framework)
add_test(NAME desktop COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/in_german.sh" $<TARGET_FILE:clsolve-test-desktop>)
# It compiles its kernels again each time, for a cache of its own.
set_tests_properties(desktop PROPERTIES LABELS long)
target_compile_options(clsolve-test-desktop PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
