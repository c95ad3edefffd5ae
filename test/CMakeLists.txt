find_package(Boost 1.74 REQUIRED COMPONENTS unit_test_framework CONFIG)
find_program(OCLGRIND oclgrind)

find_package(CLI11 2.1 REQUIRED)

# For a test that repeats others on more types, profiles, back ends or a simulator, with planted faults
# or in a second build or a package. `tools/dev test` leaves these to `tools/dev test-long`.
function(add_long_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS long)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(clsolve_support OBJECT ${sources})
target_include_directories(clsolve_support PUBLIC .)
target_link_libraries(clsolve_support PUBLIC
  clsolve_problems Boost::unit_test_framework Threads::Threads OpenCL::OpenCL ${CMAKE_DL_LIBS})
# The tests compile in half the time, and the references are bound by long double anyway.
# GCC objects to a fixture in an unnamed namespace when a unity build includes its file.
target_compile_options(clsolve_support PUBLIC
  $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O1> $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# Without optimization, the references would take most of a run under the sanitizers.
target_compile_options(clsolve_support PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O2>)

# What the unit tests and the conformance harness share.
file(GLOB sources CONFIGURE_DEPENDS cases/*.cpp)
add_library(clsolve_cases OBJECT ${sources})
target_link_libraries(clsolve_cases PUBLIC clsolve_support)

# It tells Boost.Test to define `main`, so it has to include that header first.
set_source_files_properties(unit/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(clsolve-test ${sources} bench/contest.cpp)
target_link_libraries(clsolve-test PRIVATE clsolve_cases clsolve_support clsolve_fuzz_targets ZLIB::ZLIB)

# The threaded tests alone, for a quick build under ThreadSanitizer.
add_executable(clsolve-test-threads EXCLUDE_FROM_ALL unit/main.cpp unit/thread_test.cpp)
target_link_libraries(clsolve-test-threads PRIVATE clsolve_support)

# Likewise those that run under AddressSanitizer, which have the most work on the host.
set(sanitized cases/block cases/condition cases/copy cases/csr cases/delay cases/direct_results cases/ilu cases/krylov cases/lu cases/multigrid
    cases/pivoting cases/preconditioner cases/solver cases/sparse_batch cases/sparse_solve cases/spgemm compat/stored compat/stored_0_2
    unit/cache unit/context unit/direct_analysis unit/host_matrix unit/matrix_market unit/matrix_market_corpus
    unit/matrix_market_posix unit/matrix_market_writer unit/mutation unit/null_space unit/precompile unit/prepare unit/properties
    unit/solver_input unit/thread unit/timings)
list(TRANSFORM sanitized APPEND _test.cpp)
add_executable(clsolve-test-sanitized EXCLUDE_FROM_ALL unit/main.cpp ${sanitized})
target_compile_definitions(clsolve-test-sanitized PRIVATE $<TARGET_PROPERTY:clsolve-test,COMPILE_DEFINITIONS>)
target_link_libraries(clsolve-test-sanitized PRIVATE
  clsolve_support clsolve_fuzz_targets ZLIB::ZLIB nlohmann_json::nlohmann_json)

add_executable(clsolve-test-names names/clashes.cpp names/names_test.cpp names/reserved.cpp)
target_include_directories(clsolve-test-names PRIVATE .)
target_link_libraries(clsolve-test-names PRIVATE clsolve::clsolve Boost::unit_test_framework)
add_test(NAME names COMMAND clsolve-test-names)

if(TARGET clsolve_viennacl)
  add_executable(clsolve-test-viennacl unit/main.cpp viennacl/adapter_test.cpp)
  target_link_libraries(clsolve-test-viennacl PRIVATE clsolve_support clsolve_viennacl)
  add_test(NAME viennacl COMMAND clsolve-test-viennacl)
endif()

if(TARGET Eigen3::Eigen)
  add_executable(clsolve-test-eigen internal/main.cpp eigen/eigen_test.cpp)
  target_compile_options(clsolve-test-eigen PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0;-UNDEBUG>)
  target_link_libraries(clsolve-test-eigen PRIVATE clsolve::clsolve Eigen3::Eigen Boost::unit_test_framework)
  add_test(NAME eigen COMMAND clsolve-test-eigen)
  if(TARGET clsolve_pardiso)
    target_sources(clsolve-test-eigen PRIVATE eigen/pardiso_test.cpp)
    target_link_libraries(clsolve-test-eigen PRIVATE clsolve::pardiso)
  endif()
endif()

file(GLOB sources CONFIGURE_DEPENDS conformance/*.cpp)
add_library(clsolve_harness OBJECT ${sources})
target_link_libraries(clsolve_harness PUBLIC
  clsolve_cases clsolve_worker CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
add_executable(clsolve-conformance)
target_link_libraries(clsolve-conformance PRIVATE clsolve_harness clsolve_cases clsolve_support)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_executable(clsolve-conformance-faulty conformance/faults/plant.cpp)
  target_link_libraries(clsolve-conformance-faulty PRIVATE clsolve_harness clsolve_cases clsolve_support)
  add_library(clsolve-test-planter MODULE conformance/faults/plant.cpp)
  target_include_directories(clsolve-test-planter PRIVATE ../include)
  set(planter PLANTER=$<TARGET_FILE:clsolve-test-planter>)
  add_long_test(conformance "${CMAKE_CURRENT_SOURCE_DIR}/command/conformance_test.sh"
                $<TARGET_FILE:clsolve-conformance-faulty>)
  add_executable(clsolve-test-barriers counts/barriers.cpp conformance/faults/plant.cpp)
  target_link_libraries(clsolve-test-barriers PRIVATE clsolve_problems OpenCL::OpenCL ${CMAKE_DL_LIBS})
  if(OCLGRIND)
    add_long_test(counts.barriers "${CMAKE_CURRENT_SOURCE_DIR}/counts/barriers_test.sh"
                  $<TARGET_FILE:clsolve-test-barriers>)
    set_tests_properties(counts.barriers PROPERTIES ENVIRONMENT CLSOLVE_DEVICE=)
  endif()
endif()

add_executable(clsolve-driver-faults drivers/run_kernel.cpp)
target_link_libraries(clsolve-driver-faults PRIVATE clsolve::clsolve OpenCL::OpenCL)
add_executable(clsolve-driver-second-copy drivers/pocl_second_copy.cpp)
target_link_libraries(clsolve-driver-second-copy PRIVATE OpenCL::OpenCL)

# Each default profile, forced on whatever device there is, with the kernels that it changes.
foreach(profile nvidia nvidia-hopper amd-wave32 amd-wave64 intel intel-no-fp64 other-gpu cpu-128 cpu-256 cpu-512)
  add_long_test(profile.${profile} clsolve-conformance --profile ${profile} lu/square_tall_and_wide/float
                csr/the_product_with_any_coefficients/float)
endforeach()

set(kernel_suites copies triangular_solves pivoting lu cholesky batches conditions mixed csr sparse_solves ilu0
    analyses preconditioners krylov refreshes budgets products indefinite qr varied_batches tridiagonals inverses
    direct direct_results delays sparse_products multigrid elements blocks sparse_batches)

# Whatever is not listed as needing a device runs once, so a new suite cannot be left out.
set(device_suites ${kernel_suites} contexts accuracy solvers scaling precompiling pairs certificate
    hidden_errors short_header)
set(shapeless_suites workspace caches threads queues memory local_memory timings counts direct_analyses
    sequences)
string(REPLACE ";" "," excluded "${device_suites};${shapeless_suites};singular;differential;inertias;backends;limits;tuning")
add_test(NAME host COMMAND clsolve-test "--run_test=!${excluded}")

# Float and complex double take every path of a kernel between them. The other two types are repeats.
set(cases_of_double "*<double>")
set(cases_of_complex_float "*<std__complex<float>>")
set(without_repeats "--run_test=!*/${cases_of_double},${cases_of_complex_float}")
string(REPLACE ";" "," all_device_suites "${device_suites}")
foreach(shape cpu gpu)
  foreach(suite IN LISTS device_suites)
    add_test(NAME ${suite}.${shape} COMMAND clsolve-test --run_test=${suite} ${without_repeats})
    set_tests_properties(${suite}.${shape} PROPERTIES ENVIRONMENT CLSOLVE_SHAPE=${shape})
  endforeach()
  foreach(type double complex_float)
    add_long_test(${type}.${shape} clsolve-test "--run_test=${all_device_suites}/${cases_of_${type}}")
  endforeach()
  add_long_test(tuning.${shape} clsolve-test --run_test=tuning)
  set_tests_properties(double.${shape} complex_float.${shape} tuning.${shape} PROPERTIES
    ENVIRONMENT CLSOLVE_SHAPE=${shape})
  if(OCLGRIND)
    foreach(suite IN LISTS kernel_suites)
      # The simulator is slowest on whole groups, so there the longest suites take one type.
      set(types ${without_repeats})
      if(shape STREQUAL gpu AND suite MATCHES "^(direct|direct_results|delays|qr|budgets|batches|varied_batches|krylov|ilu0|multigrid|elements)$")
        string(APPEND types ",*<float>")
      endif()
      add_long_test(${suite}.${shape}.oclgrind "${PROJECT_SOURCE_DIR}/tools/runtimes" oclgrind
                    $<TARGET_FILE:clsolve-test> --run_test=${suite} ${types})
      set_tests_properties(${suite}.${shape}.oclgrind PROPERTIES
        ENVIRONMENT "CLSOLVE_SHAPE=${shape};CLSOLVE_TEST_TINY=1;CLSOLVE_DEVICE=")
    endforeach()
  endif()
endforeach()

# It builds every dense program of that shape again, in contexts of its own.
set_tests_properties(precompiling.gpu PROPERTIES LABELS long)
# These repeat, in the second shape, solvers whose kernels have suites of their own.
set_tests_properties(solvers.gpu scaling.gpu accuracy.gpu budgets.gpu pairs.gpu preconditioners.gpu refreshes.gpu
  certificate.gpu hidden_errors.cpu hidden_errors.gpu short_header.cpu short_header.gpu PROPERTIES LABELS long)

foreach(suite IN LISTS shapeless_suites)
  add_test(NAME ${suite} COMMAND clsolve-test --run_test=${suite})
endforeach()
# It repeats operations in the GPU shape, to count their launches.
set_tests_properties(counts PROPERTIES LABELS long)
add_test(NAME singular COMMAND clsolve-test --run_test=singular ${without_repeats})
add_test(NAME inertias COMMAND clsolve-test --run_test=inertias)
add_test(NAME differential COMMAND clsolve-test --run_test=differential)
add_long_test(singular.repeats clsolve-test "--run_test=singular/${cases_of_double},${cases_of_complex_float}")
add_test(NAME tuning COMMAND clsolve-test --run_test=tuning --run_test=!tuning/results_*)
add_long_test(backends clsolve-test --run_test=backends)
# PoCL runs one launch on each of its threads, and its faults here take several launches at once.
set_tests_properties(queues PROPERTIES ENVIRONMENT POCL_MAX_PTHREAD_COUNT=8)
# These solves are so small that waking PoCL's threads would take half the time.
set_tests_properties(singular singular.repeats differential inertias PROPERTIES ENVIRONMENT POCL_DEVICES=basic)
foreach(cap 1 16 64)
  add_long_test(limits.${cap} clsolve-test --run_test=limits)
  set_tests_properties(limits.${cap} PROPERTIES ENVIRONMENT POCL_MAX_WORK_GROUP_SIZE=${cap})
endforeach()
if(CLSOLVE_WITH_CLBLAST)
  foreach(target clsolve-test clsolve_harness)
    target_compile_definitions(${target} PRIVATE CLSOLVE_WITH_CLBLAST)
    target_link_libraries(${target} PRIVATE clsolve::clblast)
  endforeach()
  add_long_test(clblast.large_kernel clsolve-conformance gpu/variants/clblast.float.large_kernel)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  foreach(script check dev run_packed)
    add_test(NAME tools.${script} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/tools/${script}_test.sh")
  endforeach()
  set_tests_properties(tools.run_packed PROPERTIES LABELS long)
  if(CLSOLVE_CCACHE AND CMAKE_GENERATOR STREQUAL Ninja AND CLSOLVE_BUILD_COMMAND AND OCLGRIND)
    add_long_test(tools.affected "${CMAKE_CURRENT_SOURCE_DIR}/tools/affected_test.sh" "${PROJECT_BINARY_DIR}")
    set_tests_properties(tools.affected PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endif()

if(CLSOLVE_BUILD_COMMAND)
  function(add_command_test name script)
    add_test(NAME command.${name}
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/command/${script}_test.sh"
                     $<TARGET_FILE:clsolve-command>)
    set_tests_properties(command.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${ARGN}")
  endfunction()
  add_command_test(solve solve)
  add_command_test(least_squares least_squares)
  add_command_test(multigrid multigrid)
  add_command_test(automatic automatic)
  add_command_test(inspect inspect)
  add_command_test(tune tune ${planter})
  add_command_test(cache cache)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    add_library(clsolve-test-interrupter MODULE command/interrupter.cpp)
    set_target_properties(clsolve-test-interrupter PROPERTIES UNITY_BUILD OFF)
    target_link_libraries(clsolve-test-interrupter PRIVATE ${CMAKE_DL_LIBS})
    add_library(clsolve-test-dependencies MODULE command/faulty_dependencies.cpp)
    target_link_libraries(clsolve-test-dependencies PRIVATE ${CMAKE_DL_LIBS})
    add_command_test(dependencies dependencies FAULTS=$<TARGET_FILE:clsolve-test-dependencies>)
    add_command_test(memory_limits memory_limits)
    set_tests_properties(command.memory_limits PROPERTIES LABELS long)
    add_command_test(files files INTERRUPTER=$<TARGET_FILE:clsolve-test-interrupter>)
    foreach(shape cpu gpu)
      add_command_test(doctor.${shape} doctor ${planter} CLSOLVE_SHAPE=${shape})
      set_tests_properties(command.doctor.${shape} PROPERTIES LABELS long)
    endforeach()
  endif()
  foreach(shape cpu gpu)
    add_command_test(collection.${shape} collection CLSOLVE_SHAPE=${shape})
  endforeach()
  set_tests_properties(command.collection.cpu command.collection.gpu command.tune PROPERTIES LABELS long)
endif()

# `tools/dev check` chooses among these like any others.
if(TARGET _core AND CLSOLVE_BUILD_COMMAND)
  file(GLOB scripts CONFIGURE_DEPENDS python/test_*.py compat/test_*.py)
  list(FILTER scripts EXCLUDE REGEX test_torch)
  foreach(script IN LISTS scripts)
    string(REGEX REPLACE ".*/test_(.*)\\.py" "python.\\1" name "${script}")
    add_test(NAME ${name} COMMAND "${Python_EXECUTABLE}" -m pytest --quiet "${script}")
    set_tests_properties(${name} PROPERTIES REQUIRED_FILES $<TARGET_FILE:_core>
      ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;CLSOLVE_COMMAND=$<TARGET_FILE:clsolve-command>")
  endforeach()
endif()

add_subdirectory(compat)
add_subdirectory(docs)
add_subdirectory(internal)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(lifetime)
endif()
if(TARGET clsolve_petsc)
  add_subdirectory(petsc)
endif()
if(TARGET heat_plate)
  add_subdirectory(desktop)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND CLSOLVE_INSTALL AND CLSOLVE_BUILD_COMMAND)
  foreach(way installed source)
    add_test(NAME consumer.${way}
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/consumer/consumer_test.sh" ${way} "${PROJECT_BINARY_DIR}")
  endforeach()
  # They start first, since much of their work is serial and would leave cores idle at the end.
  set_tests_properties(consumer.installed consumer.source PROPERTIES LABELS long COST 100)
endif()
