file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/lib/adapters/(petsc|python|stand_ins)/[^/]+$")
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
set_target_properties(clsolve PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${CLSOLVE_SOVERSION} POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_features(clsolve PUBLIC cxx_std_17)
target_include_directories(clsolve PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" PRIVATE .)
target_link_libraries(clsolve PRIVATE OpenCL::OpenCL fmt::fmt Threads::Threads ZLIB::ZLIB clsolve::amd ${CMAKE_DL_LIBS}
  $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
if(CLSOLVE_WITH_CLBLAST)
  target_link_libraries(clsolve PRIVATE clsolve::clblast)
  target_compile_definitions(clsolve PRIVATE CLSOLVE_WITH_CLBLAST)
endif()
if(CLSOLVE_WITH_SCOTCH)
  target_link_libraries(clsolve PRIVATE clsolve::scotch clsolve::scotcherr)
  target_compile_definitions(clsolve PRIVATE CLSOLVE_WITH_SCOTCH)
endif()
clsolve_strict_warnings(clsolve)

if(NOT BUILD_SHARED_LIBS)
  target_compile_definitions(clsolve PRIVATE CLSOLVE_BUILDING_STATIC)
elseif(UNIX AND NOT APPLE)
  target_link_options(clsolve PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
endif()

# Under CMAKE_UNITY_BUILD a folder's files are compiled together, which takes a third of the time. A large
# folder is cut into parts, so that an edit recompiles little.
set(most_in_a_part 10)
set_target_properties(clsolve PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  list(APPEND files_of_${folder} "${source}")
  list(LENGTH files_of_${folder} count)
  math(EXPR part "(${count} - 1) / ${most_in_a_part}")
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${folder}_${part})
endforeach()
