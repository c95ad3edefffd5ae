#pragma once

#include "runtime/opencl.hpp"

#include <string>

// A driver's compiler runs in this process. If it runs out of memory it aborts, or throws through
// C code that holds its locks. So it is called only with memory to spare, and never again once it
// has thrown.

namespace clsolve::detail {

/// Whether it has thrown. Even releasing a program would then hang.
bool is_compiler_lost();
/// Throws `error_code::out_of_memory` unless it can run now.
void require_compiler();
/// Whether the host's own work could soon take the memory that it needs.
bool is_compiler_crowded();

/// Returns the status of `clBuildProgram`.
cl_int compile(cl::Program& program, const cl::Device& device, const std::string& flags);
/// One for each device of the program's context. Some drivers compile only now.
std::vector<std::vector<unsigned char>> binaries_of(const cl::Program& program);

}  // namespace clsolve::detail
