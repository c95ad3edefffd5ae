#include "bench/cuda/module.hpp"
#include "bench/cuda/system.hpp"

#include <cusolverSp.h>

namespace clsolve::bench {
namespace {

/// Conjugate gradients with no preconditioner. A grid's diagonal is constant, and on a GPU the
/// triangular solves of IC0 cost more than the iterations that they save.
class cuda_cg {
 public:
  explicit cuda_cg(const sparse_work& work)
      : s_(work), a_(s_, CUSPARSE_SPMV_ALG_DEFAULT), b_(work.b), r_(work.b), p_(work.b) {}

  const cuda_vector& x() const { return s_.x; }

  void solve() const {
    check(cudaMemsetAsync(x().data(), 0, s_.n * sizeof(double)));
    r_.copy_from(b_);
    p_.copy_from(b_);
    double squares = dot(r_, r_);
    // The margin is for the drift of the true residual from this one.
    const double goal = 0.9 * sparse_work::tolerance * sparse_work::tolerance * squares;
    for (int left = s_.n; left > 0 && squares > goal; --left) {
      a_.apply(1, p_, 0, s_.y);
      const double alpha = squares / dot(p_, s_.y);
      x().add(alpha, p_);
      r_.add(-alpha, s_.y);
      const double before = std::exchange(squares, dot(r_, r_));
      p_.scale(squares / before);
      p_.add(1, r_);
    }
    check(cudaDeviceSynchronize());
  }

 private:
  double dot(const cuda_vector& u, const cuda_vector& v) const {
    double sum = 0;
    check(cublasDdot(blas(), s_.n, u.data(), 1, v.data(), 1, &sum));
    return sum;
  }

  cuda_system s_;
  cuda_product a_;
  cuda_vector b_;
  cuda_vector r_;
  cuda_vector p_;
};

}  // namespace

entrant cusparse_cg_entrant(const shared<sparse_work>& work) {
  const auto method = std::make_shared<const cuda_cg>(*work);
  return {"CG, with A and b on the device", [=] { method->x().write(work->b); },
          [=] { method->solve(); }, [=] { return work->is_solved_by(method->x().read()); }};
}

entrant cusolver_sparse_entrant(const shared<sparse_work>& work, bool definite) {
  const cuda_system s(*work);
  const auto run = [=] {
    constexpr int metis = 3;
    int singular_at = 0;
    check((definite ? cusolverSpDcsrlsvchol : cusolverSpDcsrlsvqr)(
        handle<cusolverSpHandle_t, cusolverSpCreate>(), s.n, s.entries, general(), s.values.data(),
        s.offsets.data(), s.columns.data(), s.y.data(), 0, metis, s.x.data(), &singular_at));
    check(cudaDeviceSynchronize());
  };
  return {definite ? "csrlsvchol" : "csrlsvqr", [=] { s.x.write(work->b); }, run,
          [=] { return work->is_solved_by(s.x.read()); }};
}

}  // namespace clsolve::bench
