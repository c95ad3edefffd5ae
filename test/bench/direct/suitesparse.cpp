#include "bench/direct/contender.hpp"

#include <cholmod.h>
#include <umfpack.h>

#include <array>

namespace clsolve::bench {
namespace {

template <class T>
class cholmod_contender final : public contender<T> {
 public:
  /// The upper triangle by rows is the lower by columns.
  cholmod_contender(const host_matrix<T>& upper, int ordering) {
    cholmod_start(&common_);
    common_.nmethods = 1;
    common_.method[0].ordering = ordering;
    a_.nrow = a_.ncol = static_cast<std::size_t>(upper.rows());
    a_.nzmax = upper.values().size();
    a_.p = const_cast<int*>(upper.offsets().data());
    a_.i = const_cast<int*>(upper.columns().data());
    a_.x = const_cast<T*>(upper.values().data());
    a_.stype = -1;
    a_.xtype = CHOLMOD_REAL;
    a_.sorted = a_.packed = 1;
    factor_ = cholmod_analyze(&a_, &common_);
    factor_again();
  }
  ~cholmod_contender() override {
    for (cholmod_dense*& dense : kept_) cholmod_free_dense(&dense, &common_);
    cholmod_free_factor(&factor_, &common_);
    cholmod_finish(&common_);
  }

  void factor_again() override { cholmod_factorize(&a_, factor_, &common_); }
  void solve(const std::vector<T>& b, std::vector<T>& x) override {
    cholmod_dense given{
        a_.nrow, b.size() / a_.nrow, b.size(),      a_.nrow, const_cast<T*>(b.data()),
        nullptr, CHOLMOD_REAL,       CHOLMOD_DOUBLE};
    cholmod_solve2(CHOLMOD_A, factor_, &given, nullptr, kept_.data(), nullptr, &kept_[1], &kept_[2],
                   &common_);
    std::copy_n(static_cast<const T*>(kept_[0]->x), x.size(), x.begin());
  }

 private:
  cholmod_common common_{};
  cholmod_sparse a_{};
  cholmod_factor* factor_ = nullptr;
  /// X, and the workspace.
  std::array<cholmod_dense*, 3> kept_{};
};

/// It reads the rows as columns, and so solves with the transpose.
template <class T>
class umfpack_contender final : public contender<T> {
 public:
  umfpack_contender(const host_matrix<T>& a, int ordering)
      : n_(static_cast<int>(a.rows())),
        offsets_(a.offsets().data()),
        rows_(a.columns().data()),
        values_(reinterpret_cast<const double*>(a.values().data())) {
    umfpack_di_defaults(control_.data());
    control_[UMFPACK_ORDERING] = ordering;
    check(is_real ? umfpack_di_symbolic(n_, n_, offsets_, rows_, values_, &symbolic_,
                                        control_.data(), nullptr)
                  : umfpack_zi_symbolic(n_, n_, offsets_, rows_, values_, nullptr, &symbolic_,
                                        control_.data(), nullptr));
    factor_again();
  }
  ~umfpack_contender() override {
    free_numbers();
    (is_real ? umfpack_di_free_symbolic : umfpack_zi_free_symbolic)(&symbolic_);
  }

  void factor_again() override {
    free_numbers();
    check(is_real ? umfpack_di_numeric(offsets_, rows_, values_, symbolic_, &numeric_,
                                       control_.data(), nullptr)
                  : umfpack_zi_numeric(offsets_, rows_, values_, nullptr, symbolic_, &numeric_,
                                       control_.data(), nullptr));
  }
  void solve(const std::vector<T>& b, std::vector<T>& x) override {
    for (std::size_t first = 0; first < b.size(); first += static_cast<std::size_t>(n_)) {
      const auto* given = reinterpret_cast<const double*>(&b[first]);
      auto* found = reinterpret_cast<double*>(&x[first]);
      check(is_real
                ? umfpack_di_solve(UMFPACK_Aat, offsets_, rows_, values_, found, given, numeric_,
                                   control_.data(), nullptr)
                : umfpack_zi_solve(UMFPACK_Aat, offsets_, rows_, values_, nullptr, found, nullptr,
                                   given, nullptr, numeric_, control_.data(), nullptr));
    }
  }

 private:
  static constexpr bool is_real = std::is_floating_point_v<T>;

  static void check(int status) {
    if (status != UMFPACK_OK)
      throw std::runtime_error("UMFPACK's status is " + std::to_string(status));
  }
  void free_numbers() { (is_real ? umfpack_di_free_numeric : umfpack_zi_free_numeric)(&numeric_); }

  int n_;
  const int* offsets_;
  const int* rows_;
  const double* values_;
  std::array<double, UMFPACK_CONTROL> control_{};
  void* symbolic_ = nullptr;
  void* numeric_ = nullptr;
};

}  // namespace

template <class T>
contender_ref<T> make_cholmod(const direct_problem<T>& p, int setting) {
  if (p.kind != factorization::cholesky) return nullptr;
  return std::make_unique<cholmod_contender<T>>(p.part, setting);
}
CLSOLVE_INSTANTIATE_CONTENDER(make_cholmod)

template <class T>
contender_ref<T> make_umfpack(const direct_problem<T>& p, int setting) {
  return std::make_unique<umfpack_contender<T>>(p.a, setting);
}
CLSOLVE_INSTANTIATE_CONTENDER(make_umfpack)

}  // namespace clsolve::bench
