# Keeps a driver in a process of its own, for the command and the conformance harness.
add_library(clsolve_worker STATIC worker.cpp)
target_include_directories(clsolve_worker PUBLIC ..)
target_link_libraries(clsolve_worker PUBLIC clsolve::clsolve nlohmann_json::nlohmann_json PRIVATE fmt::fmt)
clsolve_strict_warnings(clsolve_worker)
