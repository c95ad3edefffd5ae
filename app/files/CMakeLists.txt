# The readers and writers of other programs' files, for the command and the fuzzer.
add_library(clsolve_files STATIC
  abaqus.cpp builder.cpp cells.cpp choose.cpp formats.cpp fortran.cpp harwell_boeing.cpp hypre.cpp matlab_4.cpp
  matlab_5.cpp matlab_script.cpp numpy.cpp octave.cpp petsc.cpp petsc_scalars.cpp scipy.cpp settle.cpp table.cpp
  table_head.cpp table_labels.cpp text.cpp text_lines.cpp writer.cpp)
target_include_directories(clsolve_files PUBLIC ..)
target_link_libraries(clsolve_files PUBLIC clsolve::clsolve fmt::fmt PRIVATE Boost::headers ZLIB::ZLIB)
clsolve_strict_warnings(clsolve_files)

function(read_with option library header source files)
  if(NOT CLSOLVE_WITH_${option})
    return()
  endif()
  clsolve_import(${library} ${header} "")
  if(TARGET clsolve::${library})
    target_sources(clsolve_files PRIVATE ${source})
    target_link_libraries(clsolve_files PRIVATE clsolve::${library})
    target_compile_definitions(clsolve_files PUBLIC CLSOLVE_WITH_${option})
  else()
    message(WARNING "Without lib${library} the command cannot read ${files}")
  endif()
endfunction()
read_with(MATIO matio matio.h matlab_7_3.cpp ".mat files of version 7.3")
read_with(LIBARCHIVE archive archive.h archive.cpp ".npz and .tar.gz files")
