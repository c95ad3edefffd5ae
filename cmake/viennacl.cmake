# For the tests, the example and the benchmarks of the ViennaCL adapter.
find_path(VIENNACL_INCLUDE_DIR viennacl/version.hpp)
if(VIENNACL_INCLUDE_DIR)
  add_library(clsolve_viennacl INTERFACE)
  target_include_directories(clsolve_viennacl SYSTEM INTERFACE "${VIENNACL_INCLUDE_DIR}")
  target_compile_definitions(clsolve_viennacl INTERFACE CL_TARGET_OPENCL_VERSION=120 VIENNACL_WITH_OPENCL)
  target_link_libraries(clsolve_viennacl INTERFACE clsolve::clsolve OpenCL::OpenCL)
endif()
