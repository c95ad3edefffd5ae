find_package(nlohmann_json 3.9 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(OpenMP REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)
find_library(CLBLAST_LIBRARY clblast REQUIRED)
find_path(VIENNACL_INCLUDE_DIR viennacl/version.hpp REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(clsolve-bench ${sources})
target_include_directories(clsolve-bench PRIVATE ..)
target_include_directories(clsolve-bench SYSTEM PRIVATE "${VIENNACL_INCLUDE_DIR}")
target_compile_definitions(clsolve-bench PRIVATE
  CL_TARGET_OPENCL_VERSION=120 VIENNACL_WITH_OPENCL VIENNACL_WITH_OPENMP)
target_link_libraries(clsolve-bench PRIVATE
  clsolve_problems CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json OpenCL::OpenCL
  OpenMP::OpenMP_CXX PkgConfig::OpenBLAS "${CLBLAST_LIBRARY}")
# ViennaCL does part of its work on the host, in code that is compiled here.
set_source_files_properties(viennacl_peer.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
