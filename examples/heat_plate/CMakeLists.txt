find_package(Qt6 6.2 QUIET COMPONENTS Widgets)
if(NOT Qt6_FOUND)
  message(STATUS "The heat plate example is not built: it needs Qt 6")
  return()
endif()

add_library(heat_plate OBJECT canvas.cpp simulation.cpp window.cpp)
target_include_directories(heat_plate PUBLIC .)
target_link_libraries(heat_plate PUBLIC clsolve::clsolve Qt6::Widgets)
clsolve_strict_warnings(heat_plate)

add_executable(example-heat_plate main.cpp)
target_link_libraries(example-heat_plate PRIVATE heat_plate)
clsolve_strict_warnings(example-heat_plate)
