# What the library links. The installed package of a static build reads this file too.
find_package(OpenCL REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB 1.2.9 REQUIRED)

# For libraries that come with no CMake package.
function(clsolve_import name advice)
  string(TOUPPER ${name} upper)
  find_library(${upper}_LIBRARY ${name})
  find_path(${upper}_INCLUDE_DIR ${name}.h PATH_SUFFIXES suitesparse)
  if(NOT ${upper}_LIBRARY OR NOT ${upper}_INCLUDE_DIR)
    message(FATAL_ERROR "clsolve needs the library ${name}. ${advice}")
  endif()
  if(NOT TARGET clsolve::${name})
    add_library(clsolve::${name} UNKNOWN IMPORTED)
    set_target_properties(clsolve::${name} PROPERTIES
      IMPORTED_LOCATION "${${upper}_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${${upper}_INCLUDE_DIR}")
  endif()
endfunction()

clsolve_import(amd "It is part of SuiteSparse.")
if(CLSOLVE_WITH_CLBLAST)
  clsolve_import(clblast "Install CLBlast, or build clsolve with -DCLSOLVE_WITH_CLBLAST=OFF.")
endif()
