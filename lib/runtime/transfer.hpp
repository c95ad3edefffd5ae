#pragma once

#include "core/numbers.hpp"
#include "runtime/executor.hpp"

#include <functional>

// Between the host and contiguous vectors on the device. These wait, unless they say otherwise.

namespace clsolve::detail {

void finish(const executor& exec);

/// Waits for the queue when it goes, so that the host's memory can follow.
class finish_at_end {
 public:
  explicit finish_at_end(const executor& exec) : exec_(exec) {}
  finish_at_end(const finish_at_end&) = delete;
  finish_at_end& operator=(const finish_at_end&) = delete;
  ~finish_at_end();

 private:
  const executor& exec_;
};

void upload(const executor& exec, const void* data, const matrix_ref& to);
void download(const executor& exec, const matrix_ref& from, void* data);
/// Whether the device's kernels can work on this array of the host's where it lies.
bool shares_memory(const executor& exec, element_type type, const void* data);
/// Whether an upload of this size goes through `staging`, and so has read its data when it returns.
bool is_staged(const executor& exec, extent bytes);
/// For a buffer that has not been used yet. It does not wait for the queue, so unless it is staged,
/// `data` must stay as it is until the queue is next waited for.
void start_upload(const executor& exec, const void* data, const matrix_ref& to);

template <class T>
std::vector<T> download(const executor& exec, const matrix_ref& from) {
  std::vector<T> values(to_size(from.rows * size_of(from.type)) / sizeof(T));
  download(exec, from, values.data());
  return values;
}

/// For a vector of any scalar type, on the host or the device.
std::vector<double> moduli_at(const void* data, element_type type, extent count);
std::vector<double> download_moduli(const executor& exec, const matrix_ref& from);

/// Has `fill` write the vector, with no copy if the device shares the host's memory.
void fill_on_host(const executor& exec, const matrix_ref& to,
                  const std::function<void(void*)>& fill);

/// For a large array that has not been written yet, on a processor. The first use of huge pages
/// takes a fraction of the time.
void ask_for_huge_pages(const executor& exec, const device_array& array);
/// The same, after the host's free memory has gone back to the system.
void make_way_for(const executor& exec, const device_array& array);

/// These only enqueue, and each is one command.
void fill_with_zero_bytes(const executor& exec, const matrix_ref& to);
void copy_bytes(const executor& exec, const matrix_ref& from, const matrix_ref& to);

inline device_array device_copy(executor& exec, const std::vector<std::int32_t>& indices) {
  return {exec, element_type::int32, std::ssize(indices), indices.data()};
}
/// As real numbers in the precision of `type`.
device_array device_copy(executor& exec, element_type type, const std::vector<double>& values);

}  // namespace clsolve::detail
