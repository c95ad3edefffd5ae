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
  kernel = program_cache::is_ready(program, name) ? programs_->kernel(program, name, disk_)
                                                  : wait_for(program, name);
  disk_.tell_log();
  return kernel;
}

cl::Kernel kernel_table::wait_for(program_cache::entry& program, std::string_view name) {
  const compiler_wait waiting(*this);
  if (!compiling_) return programs_->kernel(program, name, disk_);
  compiling_(program.name());
  cl::Kernel made;
  try {
    made = programs_->kernel(program, name, disk_);
  } catch (...) {
    compiling_({});
    throw;
  }
  compiling_({});
  return made;
}

}  // namespace clsolve::detail
