#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace clsolve::bench {

/// All of CUDA's libraries report success as 0.
template <class Status>
void check(Status status) {
  if (static_cast<int>(status) != 0)
    throw std::runtime_error("a CUDA call failed with " + std::to_string(static_cast<int>(status)));
}

/// Copies share the memory.
template <class T>
class cuda_array {
 public:
  explicit cuda_array(std::size_t size) : size_(size) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, size * sizeof(T)));
    memory_.reset(memory, cudaFree);
  }
  explicit cuda_array(const std::vector<T>& values) : cuda_array(values.size()) { write(values); }

  T* data() const { return static_cast<T*>(memory_.get()); }
  int length() const { return static_cast<int>(size_); }
  void write(const std::vector<T>& values) const {
    check(cudaMemcpy(memory_.get(), static_cast<const void*>(values.data()), size_ * sizeof(T),
                     cudaMemcpyHostToDevice));
    check(cudaDeviceSynchronize());
  }
  /// Does not wait.
  void copy_from(const cuda_array& other) const {
    check(cudaMemcpyAsync(data(), other.data(), size_ * sizeof(T), cudaMemcpyDeviceToDevice));
  }
  std::vector<T> read() const {
    std::vector<T> values(size_);
    check(cudaMemcpy(values.data(), memory_.get(), size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t size_;
  std::shared_ptr<void> memory_;
};

template <class Handle, auto Create>
Handle handle() {
  static Handle made = nullptr;
  if (made == nullptr) check(Create(&made));
  return made;
}

inline constexpr auto blas = handle<cublasHandle_t, cublasCreate>;

}  // namespace clsolve::bench
