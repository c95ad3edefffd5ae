#pragma once

#include "runtime/opencl.hpp"

#include <string>

// What makes PoCL's compiler quick and right. It builds a program only as far as LLVM's bitcode,
// and compiles each kernel at its first launch. It keeps both in a cache of its own.

namespace clsolve::detail {

/// Whether this is one of PoCL's CPU devices.
bool is_pocl(const cl::Device& device);

/// Puts the files cl/drivers/pocl_*.cl before a program, and `ENTER_KERNEL` into each kernel.
std::string adapted_to_pocl(std::string_view source);

/// With these, such a program declares its own built-in functions.
inline constexpr std::string_view without_pocl_header = " -D_OPENCL_H_ -DWITHOUT_POCL_HEADER";

/// Has PoCL compile a kernel of such a program in the CPU shape, by a launch that does nothing.
/// It waits, and overwrites the kernel's arguments.
void compile_by_idle_launch(const cl::CommandQueue& queue, cl::Kernel& kernel);

}  // namespace clsolve::detail
