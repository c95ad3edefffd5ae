#include "bench/openblas.hpp"

#include <cstdlib>

namespace clsolve::bench {
namespace {

template <class T>
void trsm(int n, int count, const T* l, T* b) {
  const auto call = [&](auto routine, auto one) {
    routine(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, count, one, l, n,
            b, n);
  };
  const T one = 1;
  if constexpr (std::is_same_v<T, float>) {
    call(cblas_strsm, one);
  } else if constexpr (!std::is_same_v<T, double>) {
    call(cblas_ztrsm, &one);
  } else if (count == 1) {
    cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, n, l, n, b, 1);
  } else {
    call(cblas_dtrsm, one);
  }
}

}  // namespace

template <class T>
peer openblas_trsm(const shared<triangular_work<T>>& work) {
  const auto x = std::make_shared<std::vector<T>>();
  const auto run = [=] { trsm(work->n, work->count, work->l.data(), x->data()); };
  return {
      "openblas",
      {{openblas_settings(), [=] { *x = work->b; }, run, [=] { return work->is_solved_by(*x); }}}};
}

template peer openblas_trsm(const shared<triangular_work<float>>&);
template peer openblas_trsm(const shared<triangular_work<double>>&);
template peer openblas_trsm(const shared<triangular_work<std::complex<double>>>&);

template <class T>
peer openblas_lu(const shared<lu_work<T>>& work) {
  const auto lu = std::make_shared<std::vector<T>>();
  const auto swaps = std::make_shared<std::vector<int>>(work->n);
  const auto getrf = std::get<std::is_same_v<T, double> ? 1 : 0>(std::pair(&sgetrf_, &dgetrf_));
  const auto run = [=] {
    int info = 0;
    getrf(&work->n, &work->n, lu->data(), &work->n, swaps->data(), &info);
  };
  return {"openblas",
          {{openblas_settings(), [=] { *lu = work->a.values(); }, run,
            [=] { return work->is_factored_by(*lu, *swaps, 1); }}}};
}

template peer openblas_lu(const shared<lu_work<float>>&);
template peer openblas_lu(const shared<lu_work<double>>&);

template <class T>
peer openblas_cholesky(const shared<cholesky_work<T>>& work) {
  const auto factor = std::make_shared<std::vector<T>>();
  const auto potrf = std::get<std::is_same_v<T, double> ? 1 : 0>(std::pair(&spotrf_, &dpotrf_));
  const auto in_triangle = [&](const char* triangle) {
    const auto run = [=] {
      int info = 0;
      potrf(triangle, &work->n, factor->data(), &work->n, &info, 1);
    };
    return entrant{openblas_settings() + ", " + triangle, [=] { *factor = work->a.values(); }, run,
                   [=] { return work->is_factored_by(*factor, *triangle == 'U'); }};
  };
  return {"openblas", {in_triangle("L"), in_triangle("U")}};
}

template peer openblas_cholesky(const shared<cholesky_work<float>>&);
template peer openblas_cholesky(const shared<cholesky_work<double>>&);

peer openblas_dsgesv(const shared<dense_system_work>& work) {
  const auto a = std::make_shared<std::vector<double>>();
  const auto x = std::make_shared<std::vector<double>>();
  const auto swaps = std::make_shared<std::vector<int>>(work->n);
  const auto room = std::make_shared<std::vector<double>>(work->n);
  const auto single_room = std::make_shared<std::vector<float>>(work->n * (work->n + int64_t{1}));
  const auto prepare = [=] {
    *a = work->a.values();
    *x = work->b;
  };
  const auto run = [=] {
    const int one = 1;
    int steps = 0;
    int info = 0;
    dsgesv_(&work->n, &one, a->data(), &work->n, swaps->data(), work->b.data(), &work->n, x->data(),
            &work->n, room->data(), single_room->data(), &steps, &info);
  };
  return {"openblas",
          {{openblas_settings(), prepare, run, [=] { return work->is_solved_by(*x); }}}};
}

peer openblas_batch_trsm(const shared<batch_work>& work) {
  const auto x = std::make_shared<std::vector<double>>();
  const auto solve = [=, n = int64_t{work->n}](int64_t k) {
    trsm(work->n, work->width, &work->a[k * n * n], &(*x)[k * n * work->width]);
  };
  return {"openblas",
          openblas_loops(
              work->count, solve, [=] { *x = work->b; }, [=] { return work->is_solved_by(*x); })};
}

}  // namespace clsolve::bench
