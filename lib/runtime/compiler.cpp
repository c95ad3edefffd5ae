#include "runtime/compiler.hpp"

#include "core/fail.hpp"
#include "core/host_memory.hpp"

#include <atomic>

namespace clsolve::detail {
namespace {

/// PoCL takes up to half of this, and glibc maps the other half to give a thread a new heap.
constexpr extent compiler_room = 256 * mebibyte;

std::atomic<bool> compiler_is_lost = false;

[[noreturn]] void lose_compiler() {
  compiler_is_lost = true;
  fail(error_code::out_of_memory,
       "out of memory in the OpenCL compiler, which this process cannot use again");
}

}  // namespace

bool is_compiler_lost() { return compiler_is_lost; }

void require_compiler() {
  if (compiler_is_lost) lose_compiler();
  require_host_room(compiler_room, "the OpenCL compiler");
}

bool is_compiler_crowded() { return !has_host_room(4 * compiler_room); }

cl_int compile(cl::Program& program, const cl::Device& device, const std::string& flags) try {
  cl_device_id id = device();
  return clBuildProgram(program(), 1, &id, flags.c_str(), nullptr, nullptr);
} catch (const std::bad_alloc&) {
  program() = nullptr;
  lose_compiler();
}

std::vector<std::vector<unsigned char>> binaries_of(const cl::Program& program) {
  require_compiler();
  try {
    return info<CL_PROGRAM_BINARIES>(program);
  } catch (const std::bad_alloc&) {
    lose_compiler();
  }
}

}  // namespace clsolve::detail
