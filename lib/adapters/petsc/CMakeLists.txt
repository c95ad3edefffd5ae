find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  # Debian calls its default MPI `mpi`. Elsewhere PETSc's own MPI lies beside it, under its own name.
  pkg_get_variable(petsc_folder petsc pcfiledir)
  set(mpi_package mpi)
  foreach(name mpich ompi mpi)
    if(EXISTS "${petsc_folder}/${name}.pc")
      set(mpi_package ${name})
    endif()
  endforeach()
  pkg_check_modules(PETSc QUIET IMPORTED_TARGET GLOBAL petsc>=3.18 ${mpi_package})
endif()
# The ranks share out a CPU by their affinity masks, which only Linux gives in this form.
if(NOT PETSc_FOUND OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR CMAKE_CROSSCOMPILING)
  message(STATUS "The PETSc preconditioner is not built: it needs Linux and PETSc 3.18 or later")
  return()
endif()

add_library(clsolve_petsc SHARED communicator.cpp coarse_solver.cpp complete_factors.cpp device_matrix.cpp
            device_preconditioner.cpp hints.cpp krylov_type.cpp null_spaces.cpp options.cpp preconditioner.cpp
            preconditioner_type.cpp rank_device.cpp registration.cpp rows.cpp
            solver_type.cpp symmetry.cpp)
add_library(clsolve::petsc ALIAS clsolve_petsc)
set_target_properties(clsolve_petsc PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(clsolve_petsc PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(clsolve_petsc PUBLIC OMPI_SKIP_MPICXX PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(clsolve_petsc PUBLIC PkgConfig::PETSc PRIVATE clsolve::clsolve OpenCL::OpenCL)
# PetscFinalize unloads its plug-ins, but a driver's threads outlive that.
target_link_options(clsolve_petsc PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
clsolve_strict_warnings(clsolve_petsc)
# PetscInfo is a macro with such a cast.
target_compile_options(clsolve_petsc PRIVATE -Wno-old-style-cast)
