#pragma once

#include <clsolve/context.hpp>

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/opencl.h>

namespace clsolve::test {

/// Holds back all that is enqueued on `ctx` until it is opened or destroyed.
class gate {
 public:
  explicit gate(const context& ctx) : event_(clCreateUserEvent(ctx.handle(), nullptr), complete) {
    ctx.enqueue_wait(event_.get());
  }
  void open() { event_.reset(); }

 private:
  static void complete(cl_event event) {
    clSetUserEventStatus(event, CL_COMPLETE);
    clReleaseEvent(event);
  }

  std::unique_ptr<_cl_event, decltype(&complete)> event_;
};

}  // namespace clsolve::test
