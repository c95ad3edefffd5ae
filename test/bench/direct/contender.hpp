#pragma once

#include <clsolve/amg_options.hpp>
#include <clsolve/direct.hpp>

#include <array>
#include <chrono>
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
  /// Its coordinates, near-null vectors and gradient, for a solver that may choose multigrid.
  amg_options hints = {};
};

/// A library's factors of one problem. It has analysed and factored by the end of its first solve.
/// All throw on failure.
template <class T>
class contender {
 public:
  virtual ~contender() = default;

  virtual void factor_again() = 0;
  /// Solves for the columns of b, as accurately as the library does by default.
  virtual void solve(const std::vector<T>& b, std::vector<T>& x) = 0;
  /// From the start, the Schur complement on these rising unknowns, by rows. Of a symmetric one
  /// only the upper triangle counts. It is empty if it is not measured.
  virtual std::vector<T> complement(const std::vector<std::int32_t>& /*kept*/) { return {}; }
  /// The time of the inverse's diagonal over that of a factorization.
  virtual std::optional<double> factorizations_for_diagonal() { return std::nullopt; }
};

template <class T>
using contender_ref = std::unique_ptr<contender<T>>;

/// `setting` is the library's own number for an ordering. For clsolve, 1 means double precision,
/// and 2 that it chooses its method.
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

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

namespace figure {
enum : std::size_t { to_x, again, columns, units, schur, diagonal, megabytes, count };
}
/// All but the last two are seconds. One that was not taken is infinite.
using direct_measures = std::array<double, figure::count>;
constexpr direct_measures no_measures{HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL,
                                      HUGE_VAL, HUGE_VAL, HUGE_VAL};

struct direct_terms {
  int rounds = 3;
  int columns = 32;
  /// Whether to take the Schur complement and the inverse's diagonal too.
  bool results = false;
};

/// `problem` is `poisson2d:N`, `poisson3d:N`, a Matrix Market file or a folder with `A.mtx` and
/// `b.mtx`. Nothing is measured if the library does not suit the problem, is absent, or is wrong.
direct_measures measure(const std::string& problem, const std::string& library, int setting,
                        const direct_terms& terms);

}  // namespace clsolve::bench
