find_package(Boost 1.74 REQUIRED COMPONENTS unit_test_framework CONFIG)
find_program(OCLGRIND oclgrind)

find_package(CLI11 2.1 REQUIRED)

# What the unit tests and the conformance harness share.
file(GLOB sources CONFIGURE_DEPENDS support/*.cpp cases/*.cpp)
add_library(clsolve_cases OBJECT ${sources})
target_include_directories(clsolve_cases PUBLIC .)
target_link_libraries(clsolve_cases PUBLIC
  clsolve_problems Boost::unit_test_framework Threads::Threads ${CMAKE_DL_LIBS})
# The tests compile in half the time, and the references are bound by long double anyway.
target_compile_options(clsolve_cases PUBLIC $<$<CXX_COMPILER_ID:GNU,Clang>:-O1>)

file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(clsolve-test ${sources})
target_link_libraries(clsolve-test PRIVATE clsolve_cases OpenCL::OpenCL ZLIB::ZLIB)

file(GLOB sources CONFIGURE_DEPENDS conformance/*.cpp)
add_library(clsolve_harness OBJECT ${sources})
target_link_libraries(clsolve_harness PUBLIC
  clsolve_cases CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
add_executable(clsolve-conformance)
target_link_libraries(clsolve-conformance PRIVATE clsolve_harness clsolve_cases)
install(TARGETS clsolve-conformance)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_executable(clsolve-conformance-faulty conformance/faults/plant.cpp)
  target_link_libraries(clsolve-conformance-faulty PRIVATE clsolve_harness clsolve_cases)
  add_test(NAME conformance COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/command/conformance_test.sh"
                                    $<TARGET_FILE:clsolve-conformance-faulty>)
endif()

add_executable(clsolve-driver-faults drivers/run_kernel.cpp)
target_link_libraries(clsolve-driver-faults PRIVATE clsolve::clsolve OpenCL::OpenCL)

# Each default profile, forced on whatever device there is, with the kernels that it changes.
foreach(profile nvidia amd-wave32 amd-wave64 intel intel-no-fp64 other-gpu cpu-128 cpu-256 cpu-512)
  add_test(NAME profile.${profile}
           COMMAND clsolve-conformance --profile ${profile} lu/square_tall_and_wide/float
                   csr/the_product_with_any_coefficients/float)
endforeach()

set(kernel_suites copies triangular_solves pivoting lu cholesky batches conditions mixed csr sparse_solves ilu0 krylov budgets)

# Whatever is not listed as needing a device runs once, so a new suite cannot be left out.
set(device_suites ${kernel_suites} contexts accuracy solvers)
list(JOIN device_suites "," excluded)
add_test(NAME host COMMAND clsolve-test "--run_test=!${excluded},workspace,backends")

foreach(shape cpu gpu)
  foreach(suite IN LISTS device_suites)
    add_test(NAME ${suite}.${shape} COMMAND clsolve-test --run_test=${suite})
    set_tests_properties(${suite}.${shape} PROPERTIES ENVIRONMENT CLSOLVE_SHAPE=${shape})
  endforeach()
  if(OCLGRIND)
    foreach(suite IN LISTS kernel_suites)
      add_test(NAME ${suite}.${shape}.oclgrind
               COMMAND "${PROJECT_SOURCE_DIR}/tools/runtimes" oclgrind
                       $<TARGET_FILE:clsolve-test> --run_test=${suite})
      set_tests_properties(${suite}.${shape}.oclgrind PROPERTIES
        ENVIRONMENT "CLSOLVE_SHAPE=${shape};CLSOLVE_TEST_TINY=1;CLSOLVE_DEVICE=")
    endforeach()
  endif()
endforeach()

# These do not depend on the shape.
add_test(NAME workspace COMMAND clsolve-test --run_test=workspace)
if(CLSOLVE_WITH_CLBLAST)
  target_compile_definitions(clsolve-test PRIVATE CLSOLVE_WITH_CLBLAST)
  target_link_libraries(clsolve-test PRIVATE "${CLBLAST_LIBRARY}")
endif()
add_test(NAME backends COMMAND clsolve-test --run_test=backends)

if(CLSOLVE_BUILD_COMMAND)
  function(add_command_test name script)
    add_test(NAME command.${name}
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/command/${script}_test.sh"
                     $<TARGET_FILE:clsolve-command>)
    set_tests_properties(command.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${ARGN}")
  endfunction()
  add_command_test(solve solve)
  add_command_test(automatic automatic)
  add_command_test(inspect inspect)
  add_command_test(tune tune)
  foreach(shape cpu gpu)
    add_command_test(collection.${shape} collection CLSOLVE_SHAPE=${shape})
  endforeach()
endif()
