# What the library links. The installed package of a static build reads this file too, where a
# search must not stop its caller, so what is not found is only listed in `clsolve_missing`.
set(clsolve_missing "")

macro(clsolve_find name)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    string(APPEND clsolve_missing "\n  ${name} ${ARGN}")
  endif()
endmacro()

# For libraries that come with no CMake package.
function(clsolve_import name header advice)
  string(TOUPPER ${name} upper)
  find_library(${upper}_LIBRARY ${name})
  find_path(${upper}_INCLUDE_DIR ${header} PATH_SUFFIXES suitesparse scotch)
  if(NOT ${upper}_LIBRARY OR NOT ${upper}_INCLUDE_DIR)
    set(clsolve_missing "${clsolve_missing}\n  ${name}, ${advice}" PARENT_SCOPE)
  elseif(NOT TARGET clsolve::${name})
    add_library(clsolve::${name} UNKNOWN IMPORTED)
    set_target_properties(clsolve::${name} PROPERTIES
      IMPORTED_LOCATION "${${upper}_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${${upper}_INCLUDE_DIR}")
  endif()
endfunction()

clsolve_find(OpenCL)
clsolve_find(fmt 8)
clsolve_find(Threads)
clsolve_find(ZLIB 1.2.9)
clsolve_import(amd amd.h "which is part of SuiteSparse")
if(CLSOLVE_WITH_CLBLAST)
  clsolve_import(clblast clblast.h "unless clsolve is built with -DCLSOLVE_WITH_CLBLAST=OFF")
endif()
if(CLSOLVE_WITH_SCOTCH)
  foreach(clsolve_part scotch scotcherr)
    clsolve_import(${clsolve_part} scotch.h "unless clsolve is built with -DCLSOLVE_WITH_SCOTCH=OFF")
  endforeach()
endif()
