#pragma once

#include <clsolve/detail/counts.hpp>
#include <clsolve/error.hpp>

#include "runtime/staging.hpp"
#include "runtime/timings.hpp"
#include "runtime/workspace.hpp"

#include <optional>

namespace clsolve::detail {

/// An OpenCL queue, on which commands run in order and, if that was asked for, are timed.
class command_queue {
 public:
  /// Retains `handle`. If the queue is `owned`, it is finished before it is let go.
  command_queue(cl_command_queue handle, bool owned, bool timed, workspace& memory);
  command_queue(const command_queue&) = delete;
  command_queue& operator=(const command_queue&) = delete;
  ~command_queue();

  const cl::CommandQueue& handle() const { return queue_; }
  const cl::Context& context() const { return context_; }
  const cl::Device& device() const { return device_; }
  /// Nothing unless commands are timed.
  std::optional<timing_log>& timings() { return timings_; }
  pinned_memory& pinned() { return *pinned_; }
  /// The first call pins memory.
  detail::staging& staging() { return staging_ ? *staging_ : staging_.emplace(context_, device_); }
  /// Whoever enqueues adds to these.
  queue_counts& counts() { return counts_; }
  bool only_counts() const { return only_counts_; }
  void stop_launching() { only_counts_ = true; }

  /// `add(event)` enqueues one command, and passes on the pointer for its event, which may be null.
  template <class Command>
  void enqueue(const command_label& label, const Command& add) {
    cl::Event done;
    in_order([&] { add(timings_ ? &done : nullptr); });
    if (timings_) timings_->add(label, std::move(done));
  }

  /// The same for any number of commands that order themselves, such as another library's.
  template <class Commands>
  void enqueue_several(const command_label& label, const Commands& add) {
    cl::Event before = marker();
    in_order(add);
    if (timings_) timings_->add(label, marker(), std::move(before));
  }

 private:
  template <class Commands>
  void in_order(const Commands& add) {
    barrier();
    try {
      add();
    } catch (const error& e) {
      // Drivers find memory for a buffer at its first use. Workspace that got none must not be
      // reused.
      if (e.code() == error_code::out_of_memory) workspace_.release();
      throw;
    }
    barrier();
  }
  /// On an out-of-order queue, this also orders our commands with the caller's.
  void barrier() const;
  /// A null event unless commands are timed.
  cl::Event marker() const;

  cl::CommandQueue queue_;
  cl::Context context_;
  cl::Device device_;
  bool owned_;
  bool out_of_order_;
  std::optional<timing_log> timings_;
  std::unique_ptr<pinned_memory> pinned_ = std::make_unique<pinned_memory>(queue_);
  std::optional<detail::staging> staging_;
  queue_counts counts_;
  bool only_counts_ = false;
  workspace& workspace_;
};

}  // namespace clsolve::detail
