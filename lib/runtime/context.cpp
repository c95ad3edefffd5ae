#include <clsolve/context.hpp>

#include "core/environment.hpp"
#include "core/fail.hpp"
#include "runtime/command_queue.hpp"
#include "runtime/executor.hpp"
#include "runtime/kernel_table.hpp"
#include "runtime/transfer.hpp"

namespace clsolve {

using namespace detail;

namespace {

std::shared_ptr<executor> on_new_queue(const cl::Context& handle, const device& target,
                                       const context_options& options) {
  cl_int status = CL_SUCCESS;
  const cl::CommandQueue queue(handle, cl::Device(target.handle(), true),
                               options.timings ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
  check(status, "clCreateCommandQueue");
  return std::make_shared<executor>(queue(), true, options);
}

timing_log& log_of(const executor& exec) {
  std::optional<timing_log>& log = exec.queue().timings();
  if (!log) fail(error_code::invalid_argument, "this context's options did not ask for timings");
  return *log;
}

}  // namespace

std::filesystem::path user_cache_folder() {
  using std::filesystem::path;
  if (const std::string_view off = environment("CLSOLVE_NO_CACHE"); !off.empty() && off != "0")
    return {};
  for (const char* name : {"XDG_CACHE_HOME", "LOCALAPPDATA"})
    if (!environment(name).empty()) return path(environment(name)) / "clsolve";
  return environment("HOME").empty() ? path() : path(environment("HOME")) / ".cache" / "clsolve";
}

event::event(cl_event owned) : handle_(owned, clReleaseEvent) {}

void event::wait() const { check(cl::Event(handle(), true).wait(), "clWaitForEvents"); }

context context::create_default(const context_options& options) {
  return create(find_device(), options);
}

context context::create(const clsolve::device& target, const context_options& options) {
  cl_int status = CL_SUCCESS;
  const cl::Context handle(cl::Device(target.handle(), true), nullptr, nullptr, nullptr, &status);
  check(status, "clCreateContext");
  return context(on_new_queue(handle, target, options));
}

context context::wrap(cl_command_queue queue, const context_options& options) {
  require(queue != nullptr, "the command queue is null");
  return context(std::make_shared<detail::executor>(queue, false, options));
}

context context::clone() const {
  return context(on_new_queue(cl::Context(handle(), true), device(), executor_->options()));
}

const device& context::device() const noexcept { return executor_->device(); }
const device_profile& context::profile() const noexcept { return executor_->profile(); }
cl_context context::handle() const noexcept { return executor_->queue().context()(); }
cl_command_queue context::queue() const noexcept { return executor_->queue().handle()(); }
cache_statistics context::statistics() const noexcept { return executor_->kernels().statistics(); }
double context::compile_seconds() const noexcept { return executor_->kernels().compile_seconds(); }

std::vector<kernel_timing> context::timings() const { return log_of(*executor_).totals(); }
void context::reset_timings() const { log_of(*executor_).clear(); }

std::int64_t context::workspace_bytes() const noexcept { return executor_->workspace().bytes(); }

void context::release_workspace() const noexcept { executor_->workspace().release(); }

void context::enqueue_wait(cl_event other) const {
  // A driver may hold a command back for ever, unless its own queue is flushed.
  const cl::Event awaited(other, true);
  if (info<CL_EVENT_COMMAND_EXECUTION_STATUS>(awaited) == CL_QUEUED)
    if (const cl::CommandQueue theirs = info<CL_EVENT_COMMAND_QUEUE>(awaited); theirs() != nullptr)
      check(theirs.flush(), "clFlush");
  check(clEnqueueBarrierWithWaitList(queue(), 1, &other, nullptr), "clEnqueueBarrierWithWaitList");
}

event context::record() const {
  cl_event marker = nullptr;
  check(clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &marker), "clEnqueueMarkerWithWaitList");
  event recorded(marker);
  // Another queue may wait for an event only once its own queue has been flushed.
  check(clFlush(queue()), "clFlush");
  return recorded;
}

void context::finish() const { detail::finish(*executor_); }

queue_counts detail::take_counts(const context& ctx) {
  return std::exchange(ctx.executor().queue().counts(), {});
}

void detail::only_count_launches(const context& ctx) { ctx.executor().queue().stop_launching(); }

}  // namespace clsolve
