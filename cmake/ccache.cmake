# Compiles through ccache, with no path of this checkout in its keys, so that other checkouts and
# build folders find the same objects.
find_program(CCACHE ccache)
if(NOT CCACHE)
  return()
endif()
foreach(language C CXX)
  set(CMAKE_${language}_COMPILER_LAUNCHER
      "${CMAKE_COMMAND}" -E env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1 "${CCACHE}")
endforeach()
add_compile_options("-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
