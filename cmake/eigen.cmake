# Finds Eigen 3.4 or later. Asking for 3.4 would reject Eigen 5, and Eigen 3.4.0 rejects a range.
find_package(Eigen3 5 QUIET NO_MODULE)
if(NOT Eigen3_FOUND)
  find_package(Eigen3 3.4 QUIET NO_MODULE)
endif()
