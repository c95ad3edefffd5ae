find_path(MUMPS_INCLUDE_DIR dmumps_c.h)
set(peer_libraries "")
foreach(name cholmod umfpack dmumps_seq zmumps_seq)
  find_library(PEER_${name} ${name})
  if(NOT PEER_${name} OR NOT MUMPS_INCLUDE_DIR)
    message(STATUS "clsolve-bench-direct is left out: it needs CHOLMOD, UMFPACK and sequential MUMPS")
    return()
  endif()
  list(APPEND peer_libraries "${PEER_${name}}")
endforeach()

add_executable(clsolve-bench-direct clsolve.cpp main.cpp measure.cpp mumps.cpp pardiso.cpp suitesparse.cpp
               ../openblas_kernels.cpp)
target_include_directories(clsolve-bench-direct PRIVATE ../..)
target_include_directories(clsolve-bench-direct SYSTEM PRIVATE "${AMD_INCLUDE_DIR}" "${MUMPS_INCLUDE_DIR}")
target_link_libraries(clsolve-bench-direct PRIVATE
  clsolve_problems CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json ${peer_libraries} PkgConfig::OpenBLAS ${CMAKE_DL_LIBS})
