#include "runtime/kernel_table.hpp"

namespace clsolve::detail {

cl::Kernel& kernel_table::get(const program_key& key, std::string_view name,
                              const device_profile& profile) {
  cl::Kernel& kernel = kernels_[{key, name}];
  if (kernel() != nullptr) {
    programs_->count_hit();
    return kernel;
  }
  cl_int status = CL_SUCCESS;
  kernel = cl::Kernel(programs_->get(key, profile, disk_), std::string(name).c_str(), &status);
  check(status, "clCreateKernel");
  return kernel;
}

}  // namespace clsolve::detail
