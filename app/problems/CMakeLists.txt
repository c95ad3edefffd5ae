# The built-in problems and the host's check of a solution, for the command, tests and benchmarks.
add_library(clsolve_problems INTERFACE)
target_include_directories(clsolve_problems INTERFACE ..)
target_link_libraries(clsolve_problems INTERFACE clsolve::clsolve)
