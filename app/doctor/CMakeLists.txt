# What `clsolve doctor` runs on a device.
add_library(clsolve_doctor STATIC dense_cases.cpp family_cases.cpp measures.cpp sparse_cases.cpp)
target_link_libraries(clsolve_doctor PUBLIC clsolve_problems)
clsolve_strict_warnings(clsolve_doctor)
