include_directories(..)

add_library(clsolve-test-plugin MODULE static_solver.cpp)
target_link_libraries(clsolve-test-plugin PRIVATE clsolve_problems)
# The driver would bind to the standard library's templates in a plug-in that exported them, which
# could then never be unloaded.
target_link_options(clsolve-test-plugin PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

# It links neither clsolve nor OpenCL, so that they go with the plug-in.
add_executable(clsolve-test-host host.cpp)
target_link_libraries(clsolve-test-host PRIVATE ${CMAKE_DL_LIBS})
add_test(NAME lifetime.plugin COMMAND clsolve-test-host $<TARGET_FILE:clsolve-test-plugin>)

add_executable(clsolve-test-static static_solver.cpp main.cpp)
set_target_properties(clsolve-test-static PROPERTIES UNITY_BUILD OFF)
target_link_libraries(clsolve-test-static PRIVATE clsolve_problems)
add_test(NAME lifetime.static COMMAND clsolve-test-static)

add_test(NAME lifetime.no_platform COMMAND clsolve-test-static)
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/no_vendors")
set_tests_properties(lifetime.no_platform PROPERTIES
  ENVIRONMENT "OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/no_vendors"
  PASS_REGULAR_EXPRESSION "^no_device: .*install .*pocl-opencl-icd")
