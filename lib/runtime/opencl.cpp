#include "runtime/opencl.hpp"

#include "runtime/device_faults.hpp"

#include <fmt/format.h>

namespace clsolve::detail {
namespace {

std::string_view name_of(cl_int status) {
#define CLSOLVE_NAME(name) \
  case name: return #name
  switch (status) {
    CLSOLVE_NAME(CL_DEVICE_NOT_FOUND);
    CLSOLVE_NAME(CL_DEVICE_NOT_AVAILABLE);
    CLSOLVE_NAME(CL_COMPILER_NOT_AVAILABLE);
    CLSOLVE_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    CLSOLVE_NAME(CL_OUT_OF_RESOURCES);
    CLSOLVE_NAME(CL_OUT_OF_HOST_MEMORY);
    CLSOLVE_NAME(CL_BUILD_PROGRAM_FAILURE);
    CLSOLVE_NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET);
    CLSOLVE_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    CLSOLVE_NAME(CL_INVALID_VALUE);
    CLSOLVE_NAME(CL_INVALID_PLATFORM);
    CLSOLVE_NAME(CL_INVALID_DEVICE);
    CLSOLVE_NAME(CL_INVALID_CONTEXT);
    CLSOLVE_NAME(CL_INVALID_QUEUE_PROPERTIES);
    CLSOLVE_NAME(CL_INVALID_COMMAND_QUEUE);
    CLSOLVE_NAME(CL_INVALID_HOST_PTR);
    CLSOLVE_NAME(CL_INVALID_MEM_OBJECT);
    CLSOLVE_NAME(CL_INVALID_BINARY);
    CLSOLVE_NAME(CL_INVALID_BUILD_OPTIONS);
    CLSOLVE_NAME(CL_INVALID_PROGRAM);
    CLSOLVE_NAME(CL_INVALID_PROGRAM_EXECUTABLE);
    CLSOLVE_NAME(CL_INVALID_KERNEL_NAME);
    CLSOLVE_NAME(CL_INVALID_KERNEL_DEFINITION);
    CLSOLVE_NAME(CL_INVALID_KERNEL);
    CLSOLVE_NAME(CL_INVALID_ARG_INDEX);
    CLSOLVE_NAME(CL_INVALID_ARG_VALUE);
    CLSOLVE_NAME(CL_INVALID_ARG_SIZE);
    CLSOLVE_NAME(CL_INVALID_KERNEL_ARGS);
    CLSOLVE_NAME(CL_INVALID_WORK_DIMENSION);
    CLSOLVE_NAME(CL_INVALID_WORK_GROUP_SIZE);
    CLSOLVE_NAME(CL_INVALID_WORK_ITEM_SIZE);
    CLSOLVE_NAME(CL_INVALID_EVENT_WAIT_LIST);
    CLSOLVE_NAME(CL_INVALID_EVENT);
    CLSOLVE_NAME(CL_INVALID_OPERATION);
    CLSOLVE_NAME(CL_INVALID_BUFFER_SIZE);
    CLSOLVE_NAME(CL_INVALID_GLOBAL_WORK_SIZE);
    default: return "an unknown status";
  }
#undef CLSOLVE_NAME
}

}  // namespace

std::string failure_of(cl_int status, std::string_view call) {
  return fmt::format("{} failed with {} ({})", call, name_of(status), status);
}

void fail_opencl(cl_int status, std::string_view call, std::string_view details) {
  std::string_view cause;
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
      status == CL_INVALID_BUFFER_SIZE)
    cause = "out of memory: ";
  // Intel's GPU driver reports both so.
  if (status == CL_OUT_OF_RESOURCES) cause = "out of memory, or the device has hung: ";
  throw error(cause.empty() ? error_code::opencl_failure : error_code::out_of_memory,
              fmt::format("{}{}{}{}", cause, failure_of(status, call), details.empty() ? "" : "\n",
                          details),
              status);
}

int nvidia_architecture(const cl::Device& device) {
  if (info<CL_DEVICE_EXTENSIONS>(device).find("cl_nv_device_attribute_query") == std::string::npos)
    return 0;
  return static_cast<int>(info<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>(device));
}

bool may_be_hang(const error& e) { return e.opencl_status() == CL_OUT_OF_RESOURCES; }

}  // namespace clsolve::detail
