#pragma once

#include <clsolve/buffer.hpp>

#include "core/numbers.hpp"

#include <vector>

namespace clsolve::detail {

/// In bytes.
extent largest_buffer(const executor& exec);

inline extent bytes_of(const device_array& array) {
  return array.ref().rows * size_of(array.ref().type);
}

/// An array borrowed from an executor's workspace, with no particular contents.
/// It may go back while kernels still use it, since the next borrower's work is queued behind them.
class scratch {
 public:
  scratch(executor& exec, element_type type, std::int64_t size);
  /// A batch of column-major matrices.
  scratch(executor& exec, element_type type, std::int64_t rows, std::int64_t cols,
          std::int64_t count = 1);
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  ~scratch();

  const matrix_ref& ref() const { return ref_; }
  cl_mem memory() const { return ref_.memory; }

 private:
  executor& exec_;
  std::size_t slot_ = 0;
  matrix_ref ref_;
};

/// Device memory that operations reuse from call to call.
class workspace {
 public:
  std::int64_t bytes() const noexcept;
  /// Frees each array, now or when its borrower is done.
  void release() noexcept;
  /// The counter of tickets.cl, which is zero between launches.
  cl_mem ticket_counter(executor& exec);

 private:
  friend class scratch;
  friend class passing_workspace;
  struct slot {
    device_array words;
    bool lent = false;
    bool released = false;
  };
  std::vector<slot> slots_;
  device_array counter_;
  bool passing_ = false;
};

/// While it lives, arrays are borrowed from a workspace of its own, which goes when it does. It is
/// for a set-up whose large temporaries nothing later needs. Large arrays are freed as they come
/// back. None may outlive it, and borrowing may wait.
class passing_workspace {
 public:
  explicit passing_workspace(executor& exec);
  passing_workspace(const passing_workspace&) = delete;
  passing_workspace& operator=(const passing_workspace&) = delete;
  ~passing_workspace();

 private:
  workspace& owner_;
  std::vector<workspace::slot> lasting_;
  bool was_passing_;
};

}  // namespace clsolve::detail
