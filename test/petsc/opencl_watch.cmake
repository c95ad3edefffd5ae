# The tests and the benchmarks both use this, and either may be built alone.
include_guard(GLOBAL)
add_library(clsolve_opencl_watch OBJECT "${CMAKE_CURRENT_LIST_DIR}/opencl_watch.cpp")
target_compile_definitions(clsolve_opencl_watch PUBLIC OMPI_SKIP_MPICXX PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(clsolve_opencl_watch PUBLIC PkgConfig::PETSc OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_link_options(clsolve_opencl_watch INTERFACE LINKER:--export-dynamic)
