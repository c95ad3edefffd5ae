find_package(CLI11 2.1 REQUIRED)
if(NOT TARGET Eigen3::Eigen)
  message(FATAL_ERROR "The benchmarks need Eigen 3.4 or later")
endif()
find_package(OpenMP REQUIRED)
find_library(CLBLAST_LIBRARY clblast REQUIRED)
if(NOT TARGET clsolve_viennacl)
  message(FATAL_ERROR "The benchmarks need ViennaCL")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(clsolve-bench)
option(CLSOLVE_PEER_OPENBLAS "Make OpenBLAS a peer of the benchmarks" ON)
if(CLSOLVE_PEER_OPENBLAS)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)
  target_link_libraries(clsolve-bench PRIVATE PkgConfig::OpenBLAS)
  add_subdirectory(direct)
else()
  list(FILTER sources EXCLUDE REGEX "/openblas_[^/]*$")
  list(APPEND sources absent/openblas_peer.cpp)
endif()
target_sources(clsolve-bench PRIVATE ${sources})
target_include_directories(clsolve-bench PRIVATE ..)
target_compile_definitions(clsolve-bench PRIVATE VIENNACL_WITH_OPENMP)
target_link_libraries(clsolve-bench PRIVATE
  clsolve_problems clsolve_viennacl CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  Eigen3::Eigen OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS} "${CLBLAST_LIBRARY}")

# The plain loops, Eigen, and ViennaCL's work on the host are compiled here.
set(CLSOLVE_PEER_ARCH native CACHE STRING "The -march of the benchmark's header-only peers")
set_source_files_properties(eigen_peer.cpp host_peer.cpp viennacl_peer.cpp viennacl_sparse_peer.cpp
  PROPERTIES
  COMPILE_OPTIONS "-O3;-march=${CLSOLVE_PEER_ARCH}")

if(TARGET clsolve_petsc)
  add_executable(clsolve-bench-petsc petsc/solve.cpp)
  target_compile_definitions(clsolve-bench-petsc PRIVATE OMPI_SKIP_MPICXX)
  target_include_directories(clsolve-bench-petsc PRIVATE ..)
  target_link_libraries(clsolve-bench-petsc PRIVATE clsolve_problems PkgConfig::PETSc)
  add_dependencies(clsolve-bench clsolve-bench-petsc clsolve_petsc)
endif()
if(TARGET clsolve-command)
  add_dependencies(clsolve-bench clsolve-command)
endif()

# A module, so that the benchmark still starts on a host that lacks CUDA's libraries.
find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cublas AND TARGET CUDA::cusolver AND TARGET CUDA::cusparse)
  add_library(clsolve-bench-cuda MODULE cuda/bicgstab.cpp cuda/module.cpp cuda/solves.cpp cuda/sparse.cpp)
  target_include_directories(clsolve-bench-cuda PRIVATE ..)
  # cuSOLVER has deprecated its sparse solves for cuDSS, which the toolkit does not include.
  target_compile_definitions(clsolve-bench-cuda PRIVATE DISABLE_CUSOLVER_DEPRECATED)
  target_link_libraries(clsolve-bench-cuda PRIVATE
    clsolve_problems CUDA::cudart CUDA::cublas CUDA::cusolver CUDA::cusparse)
  add_dependencies(clsolve-bench clsolve-bench-cuda)
endif()
set_target_properties(clsolve-bench PROPERTIES BUILD_RPATH "$ORIGIN/../lib")
