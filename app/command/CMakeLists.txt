find_package(CLI11 2.1 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(clsolve-command ${sources})
set_target_properties(clsolve-command PROPERTIES OUTPUT_NAME clsolve)
target_compile_definitions(clsolve-command PRIVATE CLSOLVE_VERSION="${PROJECT_VERSION}"
  $<$<BOOL:${CLSOLVE_WITH_SCOTCH}>:CLSOLVE_WITH_SCOTCH>)
target_link_libraries(clsolve-command PRIVATE
  clsolve_doctor clsolve_files clsolve_problems clsolve_worker CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  Threads::Threads)
clsolve_strict_warnings(clsolve-command)
