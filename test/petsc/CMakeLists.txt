include(opencl_watch.cmake)
foreach(program app ranks)
  add_executable(clsolve-test-petsc-${program} ${program}.cpp)
  target_link_libraries(clsolve-test-petsc-${program} PRIVATE clsolve_opencl_watch)
endforeach()
target_sources(clsolve-test-petsc-ranks PRIVATE systems.cpp)

if(TARGET clsolve-command)
  set(command $<TARGET_FILE:clsolve-command>)
endif()
foreach(part agreement conventions)
  add_test(NAME petsc.${part}
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${part}_test.sh" $<TARGET_FILE:clsolve-test-petsc-app>
                   $<TARGET_FILE:clsolve_petsc> ${command})
endforeach()
foreach(part multigrid krylov failures)
  add_test(NAME petsc.${part} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${part}_test.sh"
                                      $<TARGET_FILE:clsolve-test-petsc-ranks> $<TARGET_FILE:clsolve_petsc>)
endforeach()
add_test(NAME petsc.python COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/python_test.sh"
                                   "${PROJECT_SOURCE_DIR}/examples/petsc_poisson.py" $<TARGET_FILE:clsolve_petsc>)
set_tests_properties(petsc.python PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(petsc.agreement petsc.failures PROPERTIES LABELS long)

# PETSc has the call for a gradient only if it was built with hypre.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES PkgConfig::PETSc)
check_symbol_exists(PETSC_HAVE_HYPRE petscconf.h CLSOLVE_PETSC_HAS_HYPRE)
if(CLSOLVE_PETSC_HAS_HYPRE)
  add_executable(clsolve-test-petsc-edges edges.cpp)
  target_compile_definitions(clsolve-test-petsc-edges PRIVATE OMPI_SKIP_MPICXX)
  target_link_libraries(clsolve-test-petsc-edges PRIVATE PkgConfig::PETSc)
  add_test(NAME petsc.edges COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/edges_test.sh"
                                    $<TARGET_FILE:clsolve-test-petsc-edges> $<TARGET_FILE:clsolve_petsc>)
endif()
