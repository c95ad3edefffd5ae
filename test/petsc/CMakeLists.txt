add_executable(clsolve-test-petsc app.cpp)
target_compile_definitions(clsolve-test-petsc PRIVATE OMPI_SKIP_MPICXX)
target_link_libraries(clsolve-test-petsc PRIVATE PkgConfig::PETSc)

add_library(clsolve-test-transfers MODULE transfers.cpp)
target_compile_definitions(clsolve-test-transfers PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(clsolve-test-transfers SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(clsolve-test-transfers PRIVATE ${CMAKE_DL_LIBS})

if(TARGET clsolve-command)
  set(command $<TARGET_FILE:clsolve-command>)
endif()
foreach(part agreement conventions)
  add_test(NAME petsc.${part}
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${part}_test.sh" $<TARGET_FILE:clsolve-test-petsc>
                   $<TARGET_FILE:clsolve_petsc> $<TARGET_FILE:clsolve-test-transfers> ${command})
endforeach()
set_tests_properties(petsc.agreement PROPERTIES LABELS long)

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
