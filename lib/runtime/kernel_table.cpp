#include "runtime/kernel_table.hpp"

namespace clsolve::detail {

cl::Kernel& kernel_table::get(const program_key& key, std::string_view name,
                              const device_profile& profile) {
  cl::Kernel& kernel = kernels_[{key, name}];
  if (kernel() != nullptr) {
    programs_->count_hit();
    return kernel;
  }
  program_cache::entry& program = programs_->find(key, profile);
  if (program_cache::is_ready(program, name))
    return kernel = programs_->kernel(program, name, disk_);
  const compiler_wait waiting(*this);
  if (compiling_) compiling_(program.name());
  kernel = programs_->kernel(program, name, disk_);
  if (compiling_) compiling_({});
  return kernel;
}

}  // namespace clsolve::detail
