find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3 CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS batches.cpp dense.cpp factors.cpp module.cpp solvers.cpp threads.cpp)
target_include_directories(_core PRIVATE ../..)
target_compile_definitions(_core PRIVATE CLSOLVE_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE clsolve::clsolve fmt::fmt)
clsolve_strict_warnings(_core)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION clsolve)
else()
  # With python/ of the build folder on PYTHONPATH, the package works where it is.
  set(package "${PROJECT_BINARY_DIR}/python/clsolve")
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/python/clsolve/*.py")
  foreach(source IN LISTS sources)
    cmake_path(GET source FILENAME name)
    configure_file("${source}" "${package}/${name}" COPYONLY)
  endforeach()
endif()
