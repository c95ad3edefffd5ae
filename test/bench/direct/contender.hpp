#pragma once

#include <clsolve/direct.hpp>

#include <memory>

namespace clsolve::bench {

template <class T>
struct direct_problem {
  host_matrix<T> a;
  /// `ldl` means symmetric, also if it is complex.
  factorization kind = factorization::lu;
  /// What a library that takes one triangle gets: the upper by rows, or all of A for LU. Every
  /// diagonal entry is stored.
  host_matrix<T> part = {};
};

/// A library's factors of one problem. Making one analyses and factors. All throw on failure.
template <class T>
class contender {
 public:
  virtual ~contender() = default;

  virtual void factor_again() = 0;
  /// Solves for the columns of b, as accurately as the library does by default.
  virtual void solve(const std::vector<T>& b, std::vector<T>& x) = 0;
  /// Returns work that does the same with no refinement, and leaves x in the caller's hands only
  /// after `fetch`.
  virtual std::function<void()> plain_solve(const std::vector<T>& b, std::vector<T>& x) = 0;
  virtual void fetch(std::vector<T>& /*x*/) {}
};

template <class T>
using contender_ref = std::unique_ptr<contender<T>>;

/// `setting` is the library's own number for an ordering.
template <class T>
contender_ref<T> make_clsolve(const direct_problem<T>& p, int setting);
template <class T>
contender_ref<T> make_cholmod(const direct_problem<T>& p, int setting);
template <class T>
contender_ref<T> make_umfpack(const direct_problem<T>& p, int setting);
template <class T>
contender_ref<T> make_mumps(const direct_problem<T>& p, int setting);
/// It loads MKL from the file that `CLSOLVE_PEER_MKL` names, or else `libmkl_rt.so`.
template <class T>
contender_ref<T> make_pardiso(const direct_problem<T>& p, int setting);

#define CLSOLVE_INSTANTIATE_CONTENDER(make)                                                      \
  template contender_ref<double> make(const direct_problem<double>&, int);                       \
  template contender_ref<std::complex<double>> make(const direct_problem<std::complex<double>>&, \
                                                    int);

/// In seconds and bytes. One that was not taken is infinite.
struct direct_measures {
  double to_x = HUGE_VAL;
  double again = HUGE_VAL;
  double many_columns = HUGE_VAL;
  double memory = HUGE_VAL;
};

/// `problem` is `poisson2d:N`, `poisson3d:N` or a Matrix Market file. Nothing is measured if the
/// library does not suit the problem, is absent, or is wrong.
direct_measures measure(const std::string& problem, const std::string& library, int setting,
                        int rounds);

}  // namespace clsolve::bench
