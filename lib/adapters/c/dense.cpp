// The dense routines, with arguments in the manner of CLBlast.

#include <clsolve/blas.hpp>
#include <clsolve/qr.hpp>

#include "adapters/c/boundary.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

namespace clsolve::adapters {
namespace {

using std::size_t;

/// Runs `work` on the context that the library keeps for the queue.
template <class Work>
int on_queue(const cl_command_queue* queue, cl_event* done, const Work& work) {
  return guarded([&] {
    if (done != nullptr) *done = nullptr;
    const context ctx = context::for_queue(non_null(*non_null(queue, "the queue"), "the queue"));
    work(ctx);
    if (done == nullptr) return;
    const event end = ctx.record();
    clRetainEvent(end.handle());
    *done = end.handle();
  });
}

template <class View>
View under(int transpose, const View& a) {
  const operation op = operation_of(transpose);
  if (op == operation::plain) return a;
  return op == operation::adjoint ? a.adjoint() : a.transposed();
}

/// A matrix that is `rows` by `cols` once it has been transposed.
template <class T>
matrix_view<T> transposed_to(int order, int transpose, size_t rows, size_t cols, operand a) {
  if (transpose != CLSOLVE_NO_TRANS) std::swap(rows, cols);
  return under(transpose, a.matrix<T>(order, rows, cols));
}

template <class T>
triangular_view<T> triangle_of(int order, int triangle, size_t n, operand a,
                               int diagonal = CLSOLVE_NON_UNIT) {
  const matrix_view<T> whole = a.matrix<T>(order, n, n);
  const bool upper = place_among(triangle, CLSOLVE_UPPER, 2, "the triangle") == 0;
  if (place_among(diagonal, CLSOLVE_NON_UNIT, 2, "the diagonal") == 0)
    return upper ? whole.upper() : whole.lower();
  return upper ? whole.unit_upper() : whole.unit_lower();
}

/// A single matrix stays one.
template <class T>
matrix_view<T> repeated(const matrix_view<T>& first, size_t count, size_t stride) {
  return count == 1 ? first
                    : first.batched(extent_of(count, "the count"), extent_of(stride, "a stride"));
}

vector_view<std::int32_t> pivots_in(cl_mem memory, size_t offset, size_t each, size_t count) {
  if (count > 0 && each > std::numeric_limits<size_t>::max() / count)
    refuse("there cannot be {} pivots for each of {} matrices", each, count);
  return operand{memory, offset, 1}.vector<std::int32_t>(each * count);
}

void report_pivots(const pivot_status& status, std::int64_t* info) {
  if (info == nullptr) return;
  for (std::int64_t k = 0; k < status.count(); ++k) info[k] = status.row(k) + 1;
  if (!status.ok()) throw error(error_code::numerical_failure, status.message(index_base::one));
}

template <class Real>
Real value_of(Real value) {
  return value;
}
std::complex<float> value_of(clsolve_complex_float z) { return {z.real, z.imag}; }
std::complex<double> value_of(clsolve_complex_double z) { return {z.real, z.imag}; }

/// B = alpha A B or B = alpha A^-1 B. On the right, both are transposed.
template <class T>
void with_triangle(const context& ctx, bool solves, int order, int side, int triangle,
                   int transpose, int diagonal, size_t m, size_t n, T alpha, operand a, operand b) {
  const bool left = place_among(side, CLSOLVE_LEFT, 2, "the side") == 0;
  auto factor = under(transpose, triangle_of<T>(order, triangle, left ? m : n, a, diagonal));
  matrix_view<T> x = b.matrix<T>(order, m, n);
  if (!left) {
    factor = factor.transposed();
    x = x.transposed();
  }
  if (!solves) return trmm(ctx, alpha, factor, x);
  if (alpha != T(0)) triangular_solve(ctx, factor, x);
  if (alpha != T(1)) axpby(ctx, alpha, x, T(0), x);
}

/// BLAS's herk has no plain transpose, and its syrk no conjugate.
template <class T>
int transpose_for_herk(int transpose) {
  if (!std::is_floating_point_v<T> && transpose == CLSOLVE_TRANS)
    refuse("herk takes CLSOLVE_NO_TRANS or CLSOLVE_CONJ_TRANS");
  return transpose;
}

template <class T>
void fit(const context& ctx, int order, size_t m, size_t n, size_t cols, operand a, operand b,
         operand x, std::int64_t* rank) {
  const least_squares_report report = least_squares(
      ctx, a.matrix<T>(order, m, n), b.matrix<T>(order, m, cols), x.matrix<T>(order, n, cols));
  if (rank != nullptr && report.outcome() != solve_outcome::not_finite) *rank = report.rank();
  report.require_ok();
}

}  // namespace
}  // namespace clsolve::adapters

using namespace clsolve;
using namespace clsolve::adapters;

int clsolve_configure_queue(clsolve_cl_queue queue, const clsolve_options* options) {
  return guarded([&] {
    context::release_queue(non_null(queue, "the queue"));
    context::for_queue(queue, settings_of(options).context);
  });
}

int clsolve_release_queue(clsolve_cl_queue queue) {
  return guarded([&] { context::release_queue(non_null(queue, "the queue")); });
}

// C has no templates, so a macro defines each routine for the four types.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GIVEN(name) (operand{name, name##_offset, name##_ld})
#define ENQUEUE(...) return on_queue(queue, event, [&](const context& ctx) { __VA_ARGS__; })

#define DEFINE_BLAS(p, T, scalar, real, herk_name, dot_name)                                       \
  int clsolve_##p##axpy(size_t n, scalar alpha, CLSOLVE_OPERAND(x), CLSOLVE_OPERAND(y),            \
                        CLSOLVE_QUEUE) {                                                           \
    ENQUEUE(axpby(ctx, value_of(alpha), GIVEN(x).vector<T>(n), T(1), GIVEN(y).vector<T>(n)));      \
  }                                                                                                \
  int clsolve_##p##dot_name(size_t n, cl_mem result, size_t result_offset, CLSOLVE_OPERAND(x),     \
                            CLSOLVE_OPERAND(y), CLSOLVE_QUEUE) {                                   \
    ENQUEUE(dot(ctx, GIVEN(x).vector<T>(n), GIVEN(y).vector<T>(n),                                 \
                operand{result, result_offset, 1}.vector<T>(1)));                                  \
  }                                                                                                \
  int clsolve_##p##nrm2(size_t n, cl_mem result, size_t result_offset, CLSOLVE_OPERAND(x),         \
                        CLSOLVE_QUEUE) {                                                           \
    ENQUEUE(nrm2(ctx, GIVEN(x).vector<T>(n), operand{result, result_offset, 1}.vector<real>(1)));  \
  }                                                                                                \
  int clsolve_##p##gemv(int layout, int transpose, size_t m, size_t n, scalar alpha,               \
                        CLSOLVE_OPERAND(a), CLSOLVE_OPERAND(x), scalar beta, CLSOLVE_OPERAND(y),   \
                        CLSOLVE_QUEUE) {                                                           \
    const bool plain = transpose == CLSOLVE_NO_TRANS;                                              \
    ENQUEUE(gemv(ctx, value_of(alpha), under(transpose, GIVEN(a).matrix<T>(layout, m, n)),         \
                 GIVEN(x).vector<T>(plain ? n : m), value_of(beta),                                \
                 GIVEN(y).vector<T>(plain ? m : n)));                                              \
  }                                                                                                \
  int clsolve_##p##trsv(int layout, int triangle, int transpose, int diagonal, size_t n,           \
                        CLSOLVE_OPERAND(a), CLSOLVE_OPERAND(x), CLSOLVE_QUEUE) {                   \
    ENQUEUE(triangular_solve(                                                                      \
        ctx, under(transpose, triangle_of<T>(layout, triangle, n, GIVEN(a), diagonal)),            \
        GIVEN(x).vector<T>(n)));                                                                   \
  }                                                                                                \
  int clsolve_##p##gemm_strided_batched(                                                           \
      int layout, int a_transpose, int b_transpose, size_t m, size_t n, size_t k, scalar alpha,    \
      CLSOLVE_OPERAND(a), size_t a_stride, CLSOLVE_OPERAND(b), size_t b_stride, scalar beta,       \
      CLSOLVE_OPERAND(c), size_t c_stride, size_t count, CLSOLVE_QUEUE) {                          \
    ENQUEUE(gemm(ctx, value_of(alpha),                                                             \
                 repeated(transposed_to<T>(layout, a_transpose, m, k, GIVEN(a)), count, a_stride), \
                 repeated(transposed_to<T>(layout, b_transpose, k, n, GIVEN(b)), count, b_stride), \
                 value_of(beta), repeated(GIVEN(c).matrix<T>(layout, m, n), count, c_stride)));    \
  }                                                                                                \
  int clsolve_##p##gemm(int layout, int a_transpose, int b_transpose, size_t m, size_t n,          \
                        size_t k, scalar alpha, CLSOLVE_OPERAND(a), CLSOLVE_OPERAND(b),            \
                        scalar beta, CLSOLVE_OPERAND(c), CLSOLVE_QUEUE) {                          \
    return clsolve_##p##gemm_strided_batched(layout, a_transpose, b_transpose, m, n, k, alpha, a,  \
                                             a_offset, a_ld, 0, b, b_offset, b_ld, 0, beta, c,     \
                                             c_offset, c_ld, 0, 1, queue, event);                  \
  }                                                                                                \
  int clsolve_##p##herk_name(int layout, int triangle, int transpose, size_t n, size_t k,          \
                             real alpha, CLSOLVE_OPERAND(a), real beta, CLSOLVE_OPERAND(c),        \
                             CLSOLVE_QUEUE) {                                                      \
    ENQUEUE(herk(ctx, alpha,                                                                       \
                 transposed_to<T>(layout, transpose_for_herk<T>(transpose), n, k, GIVEN(a)), beta, \
                 triangle_of<T>(layout, triangle, n, GIVEN(c))));                                  \
  }                                                                                                \
  int clsolve_##p##trmm(int layout, int side, int triangle, int transpose, int diagonal, size_t m, \
                        size_t n, scalar alpha, CLSOLVE_OPERAND(a), CLSOLVE_OPERAND(b),            \
                        CLSOLVE_QUEUE) {                                                           \
    ENQUEUE(with_triangle(ctx, false, layout, side, triangle, transpose, diagonal, m, n,           \
                          value_of(alpha), GIVEN(a), GIVEN(b)));                                   \
  }                                                                                                \
  int clsolve_##p##trsm(int layout, int side, int triangle, int transpose, int diagonal, size_t m, \
                        size_t n, scalar alpha, CLSOLVE_OPERAND(a), CLSOLVE_OPERAND(b),            \
                        CLSOLVE_QUEUE) {                                                           \
    ENQUEUE(with_triangle(ctx, true, layout, side, triangle, transpose, diagonal, m, n,            \
                          value_of(alpha), GIVEN(a), GIVEN(b)));                                   \
  }

#define DEFINE_LAPACK(p, T)                                                                        \
  int clsolve_##p##getrf_strided_batched(int layout, size_t m, size_t n, CLSOLVE_OPERAND(a),       \
                                         size_t a_stride, cl_mem pivots, size_t pivots_offset,     \
                                         int64_t* info, size_t count, CLSOLVE_QUEUE) {             \
    ENQUEUE(                                                                                       \
        report_pivots(lu_factor(ctx, repeated(GIVEN(a).matrix<T>(layout, m, n), count, a_stride),  \
                                pivots_in(pivots, pivots_offset, std::min(m, n), count)),          \
                      info));                                                                      \
  }                                                                                                \
  int clsolve_##p##getrf(int layout, size_t m, size_t n, CLSOLVE_OPERAND(a), cl_mem pivots,        \
                         size_t pivots_offset, int64_t* info, CLSOLVE_QUEUE) {                     \
    return clsolve_##p##getrf_strided_batched(layout, m, n, a, a_offset, a_ld, 0, pivots,          \
                                              pivots_offset, info, 1, queue, event);               \
  }                                                                                                \
  int clsolve_##p##getrs_strided_batched(int layout, int transpose, size_t n, size_t cols,         \
                                         CLSOLVE_OPERAND(a), size_t a_stride, cl_mem pivots,       \
                                         size_t pivots_offset, CLSOLVE_OPERAND(b),                 \
                                         size_t b_stride, size_t count, CLSOLVE_QUEUE) {           \
    const size_t factors = a_stride == 0 ? 1 : count;                                              \
    ENQUEUE(lu_solve(ctx, repeated(GIVEN(a).matrix<T>(layout, n, n), factors, a_stride),           \
                     pivots_in(pivots, pivots_offset, n, factors),                                 \
                     repeated(GIVEN(b).matrix<T>(layout, n, cols), count, b_stride),               \
                     operation_of(transpose)));                                                    \
  }                                                                                                \
  int clsolve_##p##getrs(int layout, int transpose, size_t n, size_t cols, CLSOLVE_OPERAND(a),     \
                         cl_mem pivots, size_t pivots_offset, CLSOLVE_OPERAND(b), CLSOLVE_QUEUE) { \
    return clsolve_##p##getrs_strided_batched(layout, transpose, n, cols, a, a_offset, a_ld, 0,    \
                                              pivots, pivots_offset, b, b_offset, b_ld, 0, 1,      \
                                              queue, event);                                       \
  }                                                                                                \
  int clsolve_##p##potrf(int layout, int triangle, size_t n, CLSOLVE_OPERAND(a), int64_t* info,    \
                         CLSOLVE_QUEUE) {                                                          \
    ENQUEUE(                                                                                       \
        report_pivots(cholesky_factor(ctx, triangle_of<T>(layout, triangle, n, GIVEN(a))), info)); \
  }                                                                                                \
  int clsolve_##p##potrs(int layout, int triangle, size_t n, size_t cols, CLSOLVE_OPERAND(a),      \
                         CLSOLVE_OPERAND(b), CLSOLVE_QUEUE) {                                      \
    ENQUEUE(cholesky_solve(ctx, triangle_of<T>(layout, triangle, n, GIVEN(a)),                     \
                           GIVEN(b).matrix<T>(layout, n, cols)));                                  \
  }                                                                                                \
  int clsolve_##p##gels(int layout, size_t m, size_t n, size_t cols, CLSOLVE_OPERAND(a),           \
                        CLSOLVE_OPERAND(b), CLSOLVE_OPERAND(x), int64_t* rank, CLSOLVE_QUEUE) {    \
    ENQUEUE(fit<T>(ctx, layout, m, n, cols, GIVEN(a), GIVEN(b), GIVEN(x), rank));                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_BLAS(s, float, float, float, syrk, dot)
DEFINE_BLAS(d, double, double, double, syrk, dot)
DEFINE_BLAS(c, std::complex<float>, clsolve_complex_float, float, herk, dotc)
DEFINE_BLAS(z, std::complex<double>, clsolve_complex_double, double, herk, dotc)
DEFINE_LAPACK(s, float)
DEFINE_LAPACK(d, double)
DEFINE_LAPACK(c, std::complex<float>)
DEFINE_LAPACK(z, std::complex<double>)
