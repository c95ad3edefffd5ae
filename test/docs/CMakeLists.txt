# Compiles each block of C++ in the manual, as the body of a function.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
if(NOT TARGET clsolve_viennacl)
  list(FILTER pages EXCLUDE REGEX "viennacl.md$")
endif()
if(NOT TARGET Eigen3::Eigen)
  list(FILTER pages EXCLUDE REGEX "eigen.md$")
endif()
if(NOT TARGET clsolve_petsc)
  list(FILTER pages EXCLUDE REGEX "petsc.md$")
endif()

add_custom_command(
  OUTPUT manual.cpp
  COMMAND "${CMAKE_COMMAND}" "-DPAGES=${pages}" -DOUTPUT=manual.cpp -P "${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake"
  DEPENDS ${pages} extract.cmake
  COMMENT "Extracting the manual's code"
  VERBATIM)
add_library(clsolve_manual OBJECT manual.cpp)
# In a folder that is not built, a unity file would include a source that is not there.
set_target_properties(clsolve_manual PROPERTIES UNITY_BUILD OFF)
target_include_directories(clsolve_manual PRIVATE .)
target_compile_options(clsolve_manual PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
target_link_libraries(clsolve_manual PRIVATE
  clsolve::clsolve $<TARGET_NAME_IF_EXISTS:clsolve_viennacl> $<TARGET_NAME_IF_EXISTS:clsolve_petsc>
  $<TARGET_NAME_IF_EXISTS:Eigen3::Eigen>)
