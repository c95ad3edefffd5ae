find_package(Boost 1.74 REQUIRED COMPONENTS unit_test_framework CONFIG)
find_program(OCLGRIND oclgrind)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp unit/*.cpp)
add_executable(clsolve-test ${sources})
target_include_directories(clsolve-test PRIVATE .)
target_link_libraries(clsolve-test PRIVATE
  clsolve_problems Boost::unit_test_framework OpenCL::OpenCL Threads::Threads ZLIB::ZLIB
  ${CMAKE_DL_LIBS})
# The tests compile in half the time, and the references are bound by long double anyway.
target_compile_options(clsolve-test PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O1>)

set(kernel_suites copies triangular_solves pivoting lu cholesky batches conditions mixed csr sparse_solves ilu0 krylov)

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
  foreach(shape cpu gpu)
    add_command_test(collection.${shape} collection CLSOLVE_SHAPE=${shape})
  endforeach()
endif()
