# The test passes if the program passes its own check, and its page shows its code and its output.
function(clsolve_tutorial name)
  string(REPLACE "-" "_" source ${name}.cpp)
  add_executable(tutorial-${name} ${source})
  set_target_properties(tutorial-${name} PROPERTIES CXX_STANDARD 17)
  target_link_libraries(tutorial-${name} PRIVATE ${ARGN})
  clsolve_strict_warnings(tutorial-${name})
  if(CLSOLVE_BUILD_TESTS)
    add_test(NAME tutorial.${name}
      COMMAND "${PROJECT_SOURCE_DIR}/test/docs/tutorial_test.sh" $<TARGET_FILE:tutorial-${name}>
        "${CMAKE_CURRENT_SOURCE_DIR}/${source}" "${PROJECT_SOURCE_DIR}/docs/tutorials/${name}.md")
  endif()
endfunction()

clsolve_tutorial(finite-elements clsolve::clsolve)
clsolve_tutorial(time-loop clsolve::clsolve)
clsolve_tutorial(outages clsolve::clsolve)
clsolve_tutorial(batches clsolve::clsolve OpenCL::OpenCL)
