#include "bench/direct/contender.hpp"

#include <dlfcn.h>

#include <array>

namespace clsolve::bench {
namespace {

using pardiso_function = void (*)(void* handle, const int* most_factors, const int* factor,
                                  const int* type, const int* phase, const int* n, const void* a,
                                  const int* offsets, const int* columns, int* order,
                                  const int* count, int* settings, const int* verbosity, void* b,
                                  void* x, int* status);

/// Its own symbols come first, so that it does not call OpenBLAS.
void* mkl_symbol(const char* name) {
  const char* file = std::getenv("CLSOLVE_PEER_MKL");
  static void* const mkl =
      dlopen(file != nullptr ? file : "libmkl_rt.so", RTLD_NOW | RTLD_DEEPBIND);
  return mkl != nullptr ? dlsym(mkl, name) : nullptr;
}

template <class T>
class pardiso_contender final : public contender<T> {
 public:
  /// With `kept` unknowns, it only makes their Schur complement in `s`.
  pardiso_contender(const direct_problem<T>& p, int ordering,
                    const std::vector<std::int32_t>& kept = {}, T* s = nullptr)
      : p_(p), a_(p.part) {
    constexpr auto types =
        std::is_floating_point_v<T> ? std::array{11, 2, -2} : std::array{13, 4, 6};
    type_ = types.at(static_cast<std::size_t>(p.kind));
    reinterpret_cast<void (*)(void*, const int*, int*)>(mkl_symbol("pardisoinit"))(
        handle_.data(), &type_, settings_.data());
    settings_[1] = ordering;
    // Indices count from 0.
    settings_[34] = 1;
    if (!kept.empty()) {
      settings_[35] = 1;
      marks_.resize(static_cast<std::size_t>(a_.rows()));
      for (const std::int32_t v : kept) marks_.begin()[v] = 1;
    }
    run(12, 1, nullptr, s);
  }
  ~pardiso_contender() override { call(-1); }

  void factor_again() override { run(22); }
  void solve(const std::vector<T>& b, std::vector<T>& x) override {
    run(33, static_cast<int>(std::ssize(b) / a_.rows()), const_cast<T*>(b.data()), x.data());
  }
  std::vector<T> complement(const std::vector<std::int32_t>& kept) override {
    std::vector<T> s(kept.size() * kept.size());
    const pardiso_contender made(p_, settings_[1], kept, s.data());
    return s;
  }

 private:
  int call(int phase, int count = 1, T* b = nullptr, T* x = nullptr) {
    const int one = 1;
    const int quiet = 0;
    const auto n = static_cast<int>(a_.rows());
    int status = 0;
    reinterpret_cast<pardiso_function>(mkl_symbol("pardiso"))(
        handle_.data(), &one, &one, &type_, &phase, &n, a_.values().data(), a_.offsets().data(),
        a_.columns().data(), marks_.data(), &count, settings_.data(), &quiet, b, x, &status);
    return status;
  }
  void run(int phase, int count = 1, T* b = nullptr, T* x = nullptr) {
    if (const int status = call(phase, count, b, x); status != 0)
      throw std::runtime_error("PARDISO's status is " + std::to_string(status));
  }

  const direct_problem<T>& p_;
  const host_matrix<T>& a_;
  std::vector<int> marks_;
  int type_ = 0;
  std::array<std::intptr_t, 64> handle_{};
  std::array<int, 64> settings_{};
};

}  // namespace

template <class T>
contender_ref<T> make_pardiso(const direct_problem<T>& p, int setting) {
  if (mkl_symbol("pardiso") == nullptr) return nullptr;
  return std::make_unique<pardiso_contender<T>>(p, setting);
}
CLSOLVE_INSTANTIATE_CONTENDER(make_pardiso)

}  // namespace clsolve::bench
