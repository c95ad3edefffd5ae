#include <clsolve/buffer.hpp>

#include "core/fail.hpp"
#include "runtime/executor.hpp"
#include "runtime/opencl.hpp"

namespace clsolve::detail {

device_array::device_array(executor& exec, element_type type, extent size, const void* data)
    : ref_(checked({nullptr, type, size, 1, 1, size})) {
  if (size > 0) ref_.memory = exec.allocate(size * size_of(type), data);
}

device_array::~device_array() {
  if (ref_.memory != nullptr) clReleaseMemObject(ref_.memory);
}

void upload(executor& exec, const void* data, extent size, const matrix_ref& to) {
  require(size == to.rows, "cannot write {} values to a buffer of {}", size, to.rows);
  exec.write(data, to);
}

void download(executor& exec, const matrix_ref& from, void* data, extent size) {
  require(size == from.rows, "cannot read {} values from a buffer of {}", size, from.rows);
  exec.read(from, data);
  exec.save_programs();
}

}  // namespace clsolve::detail
