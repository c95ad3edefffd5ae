file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/cl/*.cl")

set(embedded "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp")
add_custom_command(
  OUTPUT "${embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}/cl" "-DOUTPUT=${embedded}"
          -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  DEPENDS ${kernels} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  COMMENT "Embedding the kernels"
  VERBATIM)

add_library(clsolve ${sources} "${embedded}")
add_library(clsolve::clsolve ALIAS clsolve)
set_target_properties(clsolve PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(clsolve PUBLIC cxx_std_17)
target_include_directories(clsolve PUBLIC "${PROJECT_SOURCE_DIR}/include" PRIVATE .)
target_link_libraries(clsolve PRIVATE
  OpenCL::OpenCL fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ZLIB::ZLIB)
clsolve_strict_warnings(clsolve)

find_package(Boost 1.74 REQUIRED CONFIG)
find_library(AMD_LIBRARY amd REQUIRED)
find_path(AMD_INCLUDE_DIR amd.h PATH_SUFFIXES suitesparse REQUIRED)
target_include_directories(clsolve SYSTEM PRIVATE "${AMD_INCLUDE_DIR}" ${Boost_INCLUDE_DIRS})
target_link_libraries(clsolve PRIVATE "${AMD_LIBRARY}")

if(CLSOLVE_WITH_CLBLAST)
  find_library(CLBLAST_LIBRARY clblast)
  find_path(CLBLAST_INCLUDE_DIR clblast.h)
  if(NOT CLBLAST_LIBRARY OR NOT CLBLAST_INCLUDE_DIR)
    message(FATAL_ERROR "CLBlast was not found. Install it, or set -DCLSOLVE_WITH_CLBLAST=OFF.")
  endif()
  target_include_directories(clsolve SYSTEM PRIVATE "${CLBLAST_INCLUDE_DIR}")
  target_link_libraries(clsolve PRIVATE "${CLBLAST_LIBRARY}")
  target_compile_definitions(clsolve PRIVATE CLSOLVE_WITH_CLBLAST)
endif()
