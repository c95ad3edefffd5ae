#include "runtime/transfer.hpp"

#include "core/fail.hpp"
#include "core/huge_pages.hpp"
#include "runtime/command_queue.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace clsolve::detail {
namespace {

/// A contiguous vector, in bytes.
struct byte_range {
  explicit byte_range(const matrix_ref& x)
      : buffer(x.memory, true),
        offset(to_size(x.offset * size_of(x.type))),
        size(to_size(x.rows * size_of(x.type))) {}

  cl::Buffer buffer;
  std::size_t offset;
  std::size_t size;
};

void count_blocking(const executor& exec, extent queue_counts::* way, const byte_range& bytes) {
  queue_counts& counts = exec.queue().counts();
  ++counts.blocking_calls;
  counts.*way += static_cast<extent>(bytes.size);
}

/// As `upload` if it `waits`, and otherwise as `start_upload`.
void write(const executor& exec, const void* data, const matrix_ref& to, bool waits) {
  const byte_range bytes(to);
  command_queue& queue = exec.queue();
  queue.counts().bytes_to_device += static_cast<extent>(bytes.size);
  if (is_staged(exec, static_cast<extent>(bytes.size))) {
    if (waits) check(queue.handle().finish(), "clFinish");
    queue.enqueue_several({"", "upload"}, [&] {
      queue.staging().send(data, bytes.buffer, bytes.offset, bytes.size);
    });
    return;
  }
  queue.enqueue({"", "upload"}, [&](cl::Event* done) {
    check(queue.handle().enqueueWriteBuffer(bytes.buffer, waits ? CL_TRUE : CL_FALSE, bytes.offset,
                                            bytes.size, data, nullptr, done),
          "clEnqueueWriteBuffer");
  });
}

bool gains_from_huge_pages(const executor& exec, const device_array& array) {
  return to_size(bytes_of(array)) >= 4 * huge_page && exec.device().kind() == device_kind::cpu &&
         exec.target(array.ref().type).cpu();
}

}  // namespace

void finish(const executor& exec) {
  ++exec.queue().counts().blocking_calls;
  check(exec.queue().handle().finish(), "clFinish");
}

finish_at_end::~finish_at_end() { (void)exec_.queue().handle().finish(); }

void upload(const executor& exec, const void* data, const matrix_ref& to) {
  if (to.empty()) return;
  ++exec.queue().counts().blocking_calls;
  write(exec, data, to, true);
}

bool is_staged(const executor& exec, extent bytes) {
  return to_size(bytes) >= staging::least_bytes && exec.device().kind() == device_kind::gpu &&
         !exec.device().shares_host_memory();
}

bool shares_memory(const executor& exec, element_type type, const void* data) {
  return exec.device().kind() == device_kind::cpu &&
         reinterpret_cast<std::uintptr_t>(data) % to_size(size_of(type)) == 0;
}

void start_upload(const executor& exec, const void* data, const matrix_ref& to) {
  write(exec, data, to, false);
  check(exec.queue().handle().flush(), "clFlush");
}

void download(const executor& exec, const matrix_ref& from, void* data) {
  if (from.empty()) return;
  const byte_range bytes(from);
  count_blocking(exec, &queue_counts::bytes_from_device, bytes);
  exec.queue().enqueue({"", "download"}, [&](cl::Event* done) {
    check(exec.queue().handle().enqueueReadBuffer(bytes.buffer, CL_TRUE, bytes.offset, bytes.size,
                                                  data, nullptr, done),
          "clEnqueueReadBuffer");
  });
}

void upload(executor& exec, const void* data, extent size, const matrix_ref& to) {
  require(size == to.rows, "cannot write {} values to a buffer of {}", size, to.rows);
  upload(exec, data, to);
}

void download(executor& exec, const matrix_ref& from, void* data, extent size) {
  require(size == from.rows, "cannot read {} values from a buffer of {}", size, from.rows);
  download(exec, from, data);
}

std::vector<double> moduli_at(const void* data, element_type type, extent count) {
  return with_scalar_type(type, [&]<class T>(T) {
    std::vector<double> moduli(to_size(count));
    std::ranges::transform(std::span(static_cast<const T*>(data), moduli.size()), moduli.begin(),
                           [](T value) { return std::abs(value); });
    return moduli;
  });
}

std::vector<double> download_moduli(const executor& exec, const matrix_ref& from) {
  return with_scalar_type(from.type, [&]<class T>(T) {
    return moduli_at(download<T>(exec, from).data(), from.type, from.rows);
  });
}

void fill_on_host(const executor& exec, const matrix_ref& to,
                  const std::function<void(void*)>& fill) {
  if (to.empty()) return;
  const byte_range bytes(to);
  // Elsewhere a driver pins fresh memory for each map, which takes far longer than a copy.
  if (exec.device().kind() != device_kind::cpu && !exec.device().shares_host_memory()) {
    std::vector<std::byte> on_host(bytes.size);
    fill(on_host.data());
    return upload(exec, on_host.data(), to);
  }
  const cl::CommandQueue& queue = exec.queue().handle();
  count_blocking(exec, &queue_counts::bytes_to_device, bytes);
  exec.queue().enqueue({"", "upload"}, [&](cl::Event* done) {
    cl_int status = CL_SUCCESS;
    void* memory = queue.enqueueMapBuffer(bytes.buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
                                          bytes.offset, bytes.size, nullptr, nullptr, &status);
    check(status, "clEnqueueMapBuffer");
    fill(memory);
    check(queue.enqueueUnmapMemObject(bytes.buffer, memory, nullptr, done),
          "clEnqueueUnmapMemObject");
  });
}

void ask_for_huge_pages([[maybe_unused]] const executor& exec,
                        [[maybe_unused]] const device_array& array) {
#ifdef MADV_HUGEPAGE
  if (!gains_from_huge_pages(exec, array)) return;
  fill_on_host(exec, array.ref(),
               [&](void* memory) { advise_huge_pages(memory, to_size(bytes_of(array))); });
#endif
}

void make_way_for(const executor& exec, const device_array& array) {
  if (!gains_from_huge_pages(exec, array)) return;
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  ask_for_huge_pages(exec, array);
}

void fill_with_zero_bytes(const executor& exec, const matrix_ref& to) {
  if (to.empty()) return;
  const byte_range bytes(to);
  exec.queue().enqueue({"", "fill"}, [&](cl::Event* done) {
    check(exec.queue().handle().enqueueFillBuffer(bytes.buffer, cl_int{0}, bytes.offset, bytes.size,
                                                  nullptr, done),
          "clEnqueueFillBuffer");
  });
}

void copy_bytes(const executor& exec, const matrix_ref& from, const matrix_ref& to) {
  if (to.empty()) return;
  const byte_range source(from);
  const byte_range target(to);
  exec.queue().enqueue({"", "copy_bytes"}, [&](cl::Event* done) {
    check(exec.queue().handle().enqueueCopyBuffer(source.buffer, target.buffer, source.offset,
                                                  target.offset, target.size, nullptr, done),
          "clEnqueueCopyBuffer");
  });
}

device_array device_copy(executor& exec, element_type type, const std::vector<double>& values) {
  if (is_double(type)) return {exec, element_type::float64, std::ssize(values), values.data()};
  std::vector<float> single(values.size());
  std::ranges::transform(values, single.begin(), [](double v) { return static_cast<float>(v); });
  return {exec, element_type::float32, std::ssize(single), single.data()};
}

}  // namespace clsolve::detail
