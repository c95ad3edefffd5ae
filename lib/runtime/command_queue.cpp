#include "runtime/command_queue.hpp"

#include "core/fail.hpp"
#include "runtime/compiler.hpp"

namespace clsolve::detail {

command_queue::command_queue(cl_command_queue handle, bool owned, bool timed, workspace& memory)
    : queue_(handle, true),
      context_(info<CL_QUEUE_CONTEXT>(queue_)),
      device_(info<CL_QUEUE_DEVICE>(queue_)),
      owned_(owned),
      out_of_order_((info<CL_QUEUE_PROPERTIES>(queue_) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) !=
                    0),
      workspace_(memory) {
  if (!timed) return;
  require((info<CL_QUEUE_PROPERTIES>(queue_) & CL_QUEUE_PROFILING_ENABLE) != 0,
          "timings need a queue that was made with CL_QUEUE_PROFILING_ENABLE");
  timings_.emplace();
}

command_queue::~command_queue() {
  pinned_.reset();
  // PoCL compiles kernels on its worker threads, and crashes if the process exits meanwhile.
  if (owned_ && !is_compiler_lost()) queue_.finish();
}

void command_queue::barrier() const {
  if (out_of_order_) check(queue_.enqueueBarrierWithWaitList(), "clEnqueueBarrier");
}

cl::Event command_queue::marker() const {
  cl::Event reached;
  if (timings_) check(queue_.enqueueMarkerWithWaitList(nullptr, &reached), "clEnqueueMarker");
  return reached;
}

}  // namespace clsolve::detail
