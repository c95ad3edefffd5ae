#include "bench/cuda/ilu.hpp"
#include "bench/cuda/module.hpp"

#include <array>
#include <optional>

namespace clsolve::bench {
namespace {

/// BiCGStab with ILU0 on the right. Its vectors, the memory for the factors and the analysis for
/// products are made once. An iteration waits three times, for the scalars that the host divides.
class cuda_bicgstab {
 public:
  explicit cuda_bicgstab(const sparse_work& work)
      : s_(work),
        factors_(s_),
        a_(s_, CUSPARSE_SPMV_ALG_DEFAULT),
        b_(work.b),
        r_(work.b),
        shadow_(work.b),
        p_(work.b),
        v_(work.b),
        t_(work.b),
        z_(work.b) {
    factors_.values = cuda_array<double>(s_.entries);
  }

  const cuda_vector& x() const { return s_.x; }
  void drop_factors() { m_.reset(); }

  /// Factors and solves, from x = 0. Like clsolve's, it restarts from the true residual if that
  /// has not followed the method's own.
  void solve() {
    factors_.values.copy_from(s_.values);
    const cuda_ilu& m = m_.emplace(factors_);
    check(cudaMemsetAsync(x().data(), 0, s_.n * sizeof(double)));
    r_.copy_from(b_);
    double squares = dots(r_, r_)[0];
    const double goal = sparse_work::tolerance * sparse_work::tolerance * squares;
    for (int left = most_iterations; left > 0 && squares > goal;) {
      left -= iterate(m, squares, goal, left);
      r_.copy_from(b_);
      a_.apply(-1, x(), 1, r_);
      squares = dots(r_, r_)[0];
    }
  }

 private:
  static constexpr int most_iterations = 1000;

  /// Goes on until r . r, which starts as `rho`, meets `goal`, or the method breaks down. Returns
  /// the number of iterations.
  int iterate(const cuda_ilu& m, double rho, double goal, int most) const {
    shadow_.copy_from(r_);
    p_.copy_from(r_);
    for (int done = 1;; ++done) {
      m.apply(p_, z_);
      a_.apply(1, z_, 0, v_);
      const double shadow_v = dots(v_, shadow_)[0];
      if (shadow_v == 0) return done;
      const double alpha = rho / shadow_v;
      x().add(alpha, z_);
      r_.add(-alpha, v_);

      m.apply(r_, z_);
      a_.apply(1, z_, 0, t_);
      const auto [t_r, t_t] = dots(t_, r_, t_);
      if (t_r == 0) return done;
      const double omega = t_r / t_t;
      x().add(omega, z_);
      r_.add(-omega, t_);

      const auto [squares, next_rho] = dots(r_, r_, shadow_);
      if (!std::isfinite(squares) || squares <= goal || next_rho == 0 || done == most) return done;
      const double beta = next_rho / rho * (alpha / omega);
      rho = next_rho;
      p_.add(-omega, v_);
      p_.scale(beta);
      p_.add(1, r_);
    }
  }

  /// The products of `u` with one or two vectors. They go to the device's memory, so that one wait
  /// serves both.
  template <class... Vectors>
  std::array<double, sizeof...(Vectors)> dots(const cuda_vector& u,
                                              const Vectors&... others) const {
    static_assert(sizeof...(Vectors) <= 2);
    check(cublasSetPointerMode(blas(), CUBLAS_POINTER_MODE_DEVICE));
    double* to = sums_.data();
    for (const double* other : {others.data()...})
      check(cublasDdot(blas(), s_.n, u.data(), 1, other, 1, to++));
    check(cublasSetPointerMode(blas(), CUBLAS_POINTER_MODE_HOST));
    std::array<double, sizeof...(Vectors)> sums{};
    check(cudaMemcpy(sums.data(), sums_.data(), sizeof sums, cudaMemcpyDeviceToHost));
    return sums;
  }

  cuda_system s_;
  /// Shares all but the values with `s_`.
  cuda_system factors_;
  cuda_product a_;
  std::optional<cuda_ilu> m_;
  cuda_vector b_;
  cuda_vector r_;
  cuda_vector shadow_;
  cuda_vector p_;
  cuda_vector v_;
  cuda_vector t_;
  /// The preconditioner's last result.
  cuda_vector z_;
  cuda_array<double> sums_{2};
};

}  // namespace

entrant cusparse_bicgstab_entrant(const shared<sparse_work>& work) {
  const auto method = std::make_shared<cuda_bicgstab>(*work);
  const auto prepare = [=] {
    method->drop_factors();
    method->x().write(work->b);
  };
  // A solve ends by waiting for the residual's norm.
  return {"csrilu02, SpSV, SpMV and cuBLAS", prepare, [=] { method->solve(); },
          [=] { return work->is_solved_by(method->x().read()); }};
}

}  // namespace clsolve::bench
