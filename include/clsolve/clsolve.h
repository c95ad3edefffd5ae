#pragma once

// clsolve for C99, and for any language that can call C. docs/c.md is its manual.
//
// A function that returns `int` returns a `clsolve_status`, and `clsolve_message` says what went
// wrong. A function that creates something sets its last argument to the new handle, or to null if
// it fails. Handles may be destroyed in any order, and destroying null does nothing. Null options
// mean the defaults. One thread at a time may use a context or a queue, with all that was made on
// it.

#include <clsolve/detail/export.hpp>
#include <clsolve/version.hpp>

// NOLINTBEGIN(modernize-*, bugprone-reserved-identifier, bugprone-macro-parentheses)
// NOLINTBEGIN(readability-identifier-naming)
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// These are OpenCL's `cl_command_queue`, `cl_event` and `cl_mem`, from whichever header you use.
struct _cl_command_queue;
struct _cl_event;
struct _cl_mem;
typedef struct _cl_command_queue* clsolve_cl_queue;
typedef struct _cl_event* clsolve_cl_event;
typedef struct _cl_mem* clsolve_cl_mem;

enum clsolve_status {
  CLSOLVE_SUCCESS = 0,
  CLSOLVE_INVALID_ARGUMENT = 1,
  CLSOLVE_BAD_FILE = 2,
  CLSOLVE_UNSUPPORTED = 3,
  CLSOLVE_NO_DEVICE = 4,
  CLSOLVE_OUT_OF_MEMORY = 5,
  CLSOLVE_OPENCL_FAILURE = 6,
  CLSOLVE_NUMERICAL_FAILURE = 7,  ///< A singular matrix, a bad pivot or no convergence.
  CLSOLVE_CANCELLED = 8,
  CLSOLVE_INTERNAL_ERROR = 9,
  CLSOLVE_ILL_CONDITIONED = 10  ///< X has been written, but cannot be shown to be accurate.
};

enum clsolve_type {
  CLSOLVE_FLOAT = 1,
  CLSOLVE_DOUBLE = 2,
  CLSOLVE_COMPLEX_FLOAT = 3,
  CLSOLVE_COMPLEX_DOUBLE = 4,
  CLSOLVE_INT32 = 11,
  CLSOLVE_INT64 = 12
};

/// Which of a sparse matrix's entries are given. A triangle may be either one.
enum clsolve_given {
  CLSOLVE_ALL_ENTRIES = 21,
  CLSOLVE_SYMMETRIC_TRIANGLE = 22,
  CLSOLVE_HERMITIAN_TRIANGLE = 23
};

// These have the values that CBLAS and CLBlast give them, so their constants serve as well.
enum clsolve_layout { CLSOLVE_ROW_MAJOR = 101, CLSOLVE_COLUMN_MAJOR = 102 };
enum clsolve_transpose { CLSOLVE_NO_TRANS = 111, CLSOLVE_TRANS = 112, CLSOLVE_CONJ_TRANS = 113 };
enum clsolve_triangle { CLSOLVE_UPPER = 121, CLSOLVE_LOWER = 122 };
enum clsolve_diagonal { CLSOLVE_NON_UNIT = 131, CLSOLVE_UNIT = 132 };
enum clsolve_side { CLSOLVE_LEFT = 141, CLSOLVE_RIGHT = 142 };

typedef struct clsolve_complex_float {
  float real, imag;
} clsolve_complex_float;
typedef struct clsolve_complex_double {
  double real, imag;
} clsolve_complex_double;

typedef struct clsolve_options clsolve_options;
typedef struct clsolve_context clsolve_context;
/// A copy of a matrix, on the host.
typedef struct clsolve_matrix clsolve_matrix;
/// The automatic solver.
typedef struct clsolve_solver clsolve_solver;
/// A sparse factorization or a preconditioner.
typedef struct clsolve_factors clsolve_factors;
/// A sparse system with all but some kept unknowns eliminated.
typedef struct clsolve_schur clsolve_schur;
/// The analysis of many sparse systems that have one pattern.
typedef struct clsolve_batch clsolve_batch;

/// Of the last call on this thread that failed. It is valid until the next one fails.
CLSOLVE_API const char* clsolve_message(void);
/// The names that the option `method` and `clsolve_factors_create` take, or null past the last.
CLSOLVE_API const char* clsolve_method_name(int index);
CLSOLVE_API const char* clsolve_factors_name(int index);

CLSOLVE_API int clsolve_options_create(clsolve_options** options);
CLSOLVE_API void clsolve_options_destroy(clsolve_options* options);
/// Such as "tolerance" and "1e-10". For an unknown name, the message lists them all.
CLSOLVE_API int clsolve_options_set(clsolve_options* options, const char* name, const char* value);
/// "coordinates", "near_null", "gradient" or "null_space", from a matrix of doubles.
CLSOLVE_API int clsolve_options_set_matrix(clsolve_options* options, const char* name,
                                           const clsolve_matrix* value);
/// Called during a solver's solve, which it cancels by returning other than 0.
typedef int (*clsolve_progress)(void* data, int64_t iteration, double relative_residual);
CLSOLVE_API int clsolve_options_set_progress(clsolve_options* options, clsolve_progress progress,
                                             void* data);

/// On the best device, or on the one that the option `device` names.
CLSOLVE_API int clsolve_context_create(const clsolve_options* options, clsolve_context** context);
/// On your own queue, which it retains.
CLSOLVE_API int clsolve_context_wrap(clsolve_cl_queue queue, const clsolve_options* options,
                                     clsolve_context** context);
CLSOLVE_API void clsolve_context_destroy(clsolve_context* context);

/// CSR if `layout` is row-major, and otherwise CSC. The offsets and indices are of `index_type`
/// and count from `base`, 0 or 1. Indices may be unsorted, and repeated ones are summed.
CLSOLVE_API int clsolve_matrix_compressed(int type, int layout, int given, int64_t rows,
                                          int64_t cols, int64_t entries, int index_type, int base,
                                          const void* offsets, const void* indices,
                                          const void* values, clsolve_matrix** matrix);
CLSOLVE_API int clsolve_matrix_dense(int type, int layout, int64_t rows, int64_t cols,
                                     const void* values, int64_t ld, clsolve_matrix** matrix);
CLSOLVE_API void clsolve_matrix_destroy(clsolve_matrix* matrix);

/// The options also hold for each solve that is given none of its own.
CLSOLVE_API int clsolve_solver_create(const clsolve_context* context, const clsolve_matrix* matrix,
                                      const clsolve_options* options, clsolve_solver** solver);
CLSOLVE_API void clsolve_solver_destroy(clsolve_solver* solver);
/// Takes a matrix with new values, for the same pattern or a part of it.
CLSOLVE_API int clsolve_solver_refresh(clsolve_solver* solver, const clsolve_matrix* matrix);
/// B and X are on the host, column after column, and have the matrix's type. They may be the same
/// array. After a numerical failure or a cancellation, X has the best that was found. The status is
/// `CLSOLVE_ILL_CONDITIONED` if a column is in doubt and none has failed. The option `operation`
/// asks for the transpose or the adjoint.
CLSOLVE_API int clsolve_solver_solve(clsolve_solver* solver, const clsolve_options* options,
                                     int64_t rows, int64_t cols, const void* b, void* x);
/// The same in buffers. Offsets and leading dimensions count elements. It waits.
CLSOLVE_API int clsolve_solver_solve_buffers(clsolve_solver* solver, const clsolve_options* options,
                                             int layout, size_t cols, clsolve_cl_mem b,
                                             size_t b_offset, size_t b_ld, clsolve_cl_mem x,
                                             size_t x_offset, size_t x_ld);
/// Of a column of the last solve, from 0: "ok", "converged", "iterations", "relative_residual",
/// "backward_error", "forward_error", "error_bound", "nullity", "inconsistency" or
/// "unused_options", which is their number. It is NaN if there is none.
CLSOLVE_API int clsolve_solver_figure(const clsolve_solver* solver, int64_t column,
                                      const char* name, double* value);

/// Analyses and factors. "lu", "cholesky" and "ldl" are complete, and "auto" takes the cheapest of
/// those that suits the matrix. The other names, such as "amg" and "ilu", are preconditioners.
CLSOLVE_API int clsolve_factors_create(const clsolve_context* context, const char* name,
                                       const clsolve_matrix* matrix, const clsolve_options* options,
                                       clsolve_factors** factors);
CLSOLVE_API void clsolve_factors_destroy(clsolve_factors* factors);
/// Factors new values for the same pattern or a part of it. If that fails, so do solves until it
/// next succeeds.
CLSOLVE_API int clsolve_factors_refresh(clsolve_factors* factors, const clsolve_matrix* matrix);
/// With complete factors this refines and judges X. B, X and the statuses are as for a solver, but
/// X is not written after a numerical failure.
CLSOLVE_API int clsolve_factors_solve(clsolve_factors* factors, int transpose, int64_t rows,
                                      int64_t cols, const void* b, void* x);
/// The same in buffers, which must not overlap. It waits only with complete factors.
CLSOLVE_API int clsolve_factors_solve_buffers(clsolve_factors* factors, int transpose, int layout,
                                              size_t cols, clsolve_cl_mem b, size_t b_offset,
                                              size_t b_ld, clsolve_cl_mem x, size_t x_offset,
                                              size_t x_ld);
/// How many eigenvalues of a Hermitian matrix are positive, negative and zero.
CLSOLVE_API int clsolve_factors_inertia(clsolve_factors* factors, int64_t counts[3]);
/// The order, less the pivots of complete factors that are zero to rounding.
CLSOLVE_API int clsolve_factors_rank(clsolve_factors* factors, int64_t* rank);
/// Z, by columns, gets a basis of the null space. `cols` must be `rows` less the rank.
CLSOLVE_API int clsolve_factors_null_vectors(clsolve_factors* factors, int transpose, int64_t rows,
                                             int64_t cols, void* z);
/// The determinant is `sign`, which has the matrix's type, times the exponential of `logarithm`.
CLSOLVE_API int clsolve_factors_determinant(clsolve_factors* factors, void* sign,
                                            double* logarithm);
/// Solves with F alone, where a Cholesky factorization has A = F F^H. It does not refine X.
CLSOLVE_API int clsolve_factors_solve_factor(clsolve_factors* factors, int transpose, int64_t rows,
                                             int64_t cols, const void* b, void* x);
/// The inverse's diagonal, or its entries at places where the matrix has one, counted from 0. They
/// are also written if the status is `CLSOLVE_ILL_CONDITIONED`.
CLSOLVE_API int clsolve_factors_inverse_diagonal(clsolve_factors* factors, int64_t rows,
                                                 void* diagonal);
CLSOLVE_API int clsolve_factors_inverse_entries(clsolve_factors* factors, int64_t count,
                                                const int64_t* rows, const int64_t* cols,
                                                void* values);

/// Eliminates all but `count` unknowns, counted from 0, by the complete factorization of this name.
/// A X = B then becomes S Y = G. Only the leading block, of the other unknowns, has to be regular.
CLSOLVE_API int clsolve_schur_create(const clsolve_context* context, const char* name,
                                     const clsolve_matrix* matrix, int64_t count,
                                     const int64_t* kept, const clsolve_options* options,
                                     clsolve_schur** schur);
CLSOLVE_API void clsolve_schur_destroy(clsolve_schur* schur);
CLSOLVE_API int clsolve_schur_refresh(clsolve_schur* schur, const clsolve_matrix* matrix);
/// These give S, G from B, and X from B and Y, all by columns on the host. B and X have `rows`
/// rows, and the others `count`.
CLSOLVE_API int clsolve_schur_matrix(clsolve_schur* schur, int64_t count, void* s);
CLSOLVE_API int clsolve_schur_condense(clsolve_schur* schur, int64_t rows, int64_t count,
                                       int64_t cols, const void* b, void* g);
CLSOLVE_API int clsolve_schur_expand(clsolve_schur* schur, int64_t rows, int64_t count,
                                     int64_t cols, const void* b, const void* y, void* x);
/// Of the leading block.
CLSOLVE_API int clsolve_schur_inertia(clsolve_schur* schur, int64_t counts[3]);
CLSOLVE_API int clsolve_schur_determinant(clsolve_schur* schur, void* sign, double* logarithm);

/// For each of B's `cols` columns, X gets the shortest x that minimises ||b - A x||. A is sparse or
/// dense, of any shape and rank. B and X are on the host, column after column, and have A's type.
/// `b_rows` and `x_rows` must be A's rows and columns. X is also written with
/// `CLSOLVE_ILL_CONDITIONED`, and then so are the last three, each of which may be null: the rank,
/// `cols` norms of residuals, and whether dense QR was used.
CLSOLVE_API int clsolve_least_squares(const clsolve_context* context, const clsolve_matrix* matrix,
                                      int64_t b_rows, int64_t x_rows, int64_t cols, const void* b,
                                      void* x, int64_t* rank, double* residual_norms, int* used_qr);

/// The dense routines keep programs and workspace for each queue, and retain it. The first of these
/// starts afresh with the options `cache_folder` and `profile_file`, and the second lets go of it.
CLSOLVE_API int clsolve_configure_queue(clsolve_cl_queue queue, const clsolve_options* options);
CLSOLVE_API int clsolve_release_queue(clsolve_cl_queue queue);

/// A matrix or a vector in a buffer: where it starts, and its leading dimension or increment.
#define CLSOLVE_OPERAND(name) clsolve_cl_mem name, size_t name##_offset, size_t name##_ld
/// Unless `event` is null, it gets an event for the end of the work, which you release.
#define CLSOLVE_QUEUE const clsolve_cl_queue *queue, clsolve_cl_event *event

/// `name` is "lu", "cholesky", "ldl", "cg" or "bicgstab". The pivots are planned for the values of
/// the `typical` member, which is in CSR with sorted rows. The options that count are
/// `memory_limit`, and for an iteration `preconditioner`, `tolerance` and `max_iterations`.
CLSOLVE_API int clsolve_batch_create(const clsolve_context* context, const char* name,
                                     const clsolve_matrix* typical, const clsolve_options* options,
                                     clsolve_batch** batch);
CLSOLVE_API void clsolve_batch_destroy(clsolve_batch* batch);
/// Each of `count` members has `entries` values, and `cols` columns of B and X. All are on the
/// host, one after another. It returns the worst member's status. Unless they are null, `statuses`
/// and `errors` then have each one's status and the estimate of its error, or NaN.
CLSOLVE_API int clsolve_batch_solve(clsolve_batch* batch, int64_t count, int64_t entries,
                                    const void* values, int64_t rows, int64_t cols, const void* b,
                                    void* x, int* statuses, double* errors);
/// The same in buffers, whose matrices have those columns. It waits.
CLSOLVE_API int clsolve_batch_solve_buffers(clsolve_batch* batch, int layout, size_t count,
                                            size_t cols, CLSOLVE_OPERAND(values),
                                            CLSOLVE_OPERAND(b), CLSOLVE_OPERAND(x), int* statuses,
                                            double* errors);

/// The dense routines, such as `clsolve_dgemm`, with CLBlast's arguments. They only enqueue.
///
/// Those from LAPACK have pivots of 32 bits that count from 0. A factorization waits if `info` is
/// not null, and puts there, for each matrix, 0 or the first bad row counted from 1; only then can
/// it report a numerical failure. `gels` waits, keeps A and B, and gives the shortest X, also with
/// `CLSOLVE_ILL_CONDITIONED`.
#define CLSOLVE_DENSE_ROUTINES(p, scalar, real, herk, dot)                                         \
  CLSOLVE_API int clsolve_##p##axpy(size_t n, scalar alpha, CLSOLVE_OPERAND(x),                    \
                                    CLSOLVE_OPERAND(y), CLSOLVE_QUEUE);                            \
  CLSOLVE_API int clsolve_##p##dot(size_t n, clsolve_cl_mem result, size_t result_offset,          \
                                   CLSOLVE_OPERAND(x), CLSOLVE_OPERAND(y), CLSOLVE_QUEUE);         \
  CLSOLVE_API int clsolve_##p##nrm2(size_t n, clsolve_cl_mem result, size_t result_offset,         \
                                    CLSOLVE_OPERAND(x), CLSOLVE_QUEUE);                            \
  CLSOLVE_API int clsolve_##p##gemv(int layout, int transpose, size_t m, size_t n, scalar alpha,   \
                                    CLSOLVE_OPERAND(a), CLSOLVE_OPERAND(x), scalar beta,           \
                                    CLSOLVE_OPERAND(y), CLSOLVE_QUEUE);                            \
  CLSOLVE_API int clsolve_##p##trsv(int layout, int triangle, int transpose, int diagonal,         \
                                    size_t n, CLSOLVE_OPERAND(a), CLSOLVE_OPERAND(x),              \
                                    CLSOLVE_QUEUE);                                                \
  CLSOLVE_API int clsolve_##p##gemm(                                                               \
      int layout, int a_transpose, int b_transpose, size_t m, size_t n, size_t k, scalar alpha,    \
      CLSOLVE_OPERAND(a), CLSOLVE_OPERAND(b), scalar beta, CLSOLVE_OPERAND(c), CLSOLVE_QUEUE);     \
  CLSOLVE_API int clsolve_##p##herk(int layout, int triangle, int transpose, size_t n, size_t k,   \
                                    real alpha, CLSOLVE_OPERAND(a), real beta, CLSOLVE_OPERAND(c), \
                                    CLSOLVE_QUEUE);                                                \
  CLSOLVE_API int clsolve_##p##trmm(int layout, int side, int triangle, int transpose,             \
                                    int diagonal, size_t m, size_t n, scalar alpha,                \
                                    CLSOLVE_OPERAND(a), CLSOLVE_OPERAND(b), CLSOLVE_QUEUE);        \
  CLSOLVE_API int clsolve_##p##trsm(int layout, int side, int triangle, int transpose,             \
                                    int diagonal, size_t m, size_t n, scalar alpha,                \
                                    CLSOLVE_OPERAND(a), CLSOLVE_OPERAND(b), CLSOLVE_QUEUE);        \
  CLSOLVE_API int clsolve_##p##getrf(int layout, size_t m, size_t n, CLSOLVE_OPERAND(a),           \
                                     clsolve_cl_mem pivots, size_t pivots_offset, int64_t* info,   \
                                     CLSOLVE_QUEUE);                                               \
  CLSOLVE_API int clsolve_##p##getrs(int layout, int transpose, size_t n, size_t cols,             \
                                     CLSOLVE_OPERAND(a), clsolve_cl_mem pivots,                    \
                                     size_t pivots_offset, CLSOLVE_OPERAND(b), CLSOLVE_QUEUE);     \
  CLSOLVE_API int clsolve_##p##potrf(int layout, int triangle, size_t n, CLSOLVE_OPERAND(a),       \
                                     int64_t* info, CLSOLVE_QUEUE);                                \
  CLSOLVE_API int clsolve_##p##potrs(int layout, int triangle, size_t n, size_t cols,              \
                                     CLSOLVE_OPERAND(a), CLSOLVE_OPERAND(b), CLSOLVE_QUEUE);       \
  CLSOLVE_API int clsolve_##p##gels(int layout, size_t m, size_t n, size_t cols,                   \
                                    CLSOLVE_OPERAND(a), CLSOLVE_OPERAND(b), CLSOLVE_OPERAND(x),    \
                                    int64_t* rank, CLSOLVE_QUEUE);                                 \
  CLSOLVE_API int clsolve_##p##gemm_strided_batched(                                               \
      int layout, int a_transpose, int b_transpose, size_t m, size_t n, size_t k, scalar alpha,    \
      CLSOLVE_OPERAND(a), size_t a_stride, CLSOLVE_OPERAND(b), size_t b_stride, scalar beta,       \
      CLSOLVE_OPERAND(c), size_t c_stride, size_t count, CLSOLVE_QUEUE);                           \
  CLSOLVE_API int clsolve_##p##getrf_strided_batched(                                              \
      int layout, size_t m, size_t n, CLSOLVE_OPERAND(a), size_t a_stride, clsolve_cl_mem pivots,  \
      size_t pivots_offset, int64_t* info, size_t count, CLSOLVE_QUEUE);                           \
  CLSOLVE_API int clsolve_##p##getrs_strided_batched(                                              \
      int layout, int transpose, size_t n, size_t cols, CLSOLVE_OPERAND(a), size_t a_stride,       \
      clsolve_cl_mem pivots, size_t pivots_offset, CLSOLVE_OPERAND(b), size_t b_stride,            \
      size_t count, CLSOLVE_QUEUE);

CLSOLVE_DENSE_ROUTINES(s, float, float, syrk, dot)
CLSOLVE_DENSE_ROUTINES(d, double, double, syrk, dot)
CLSOLVE_DENSE_ROUTINES(c, clsolve_complex_float, float, herk, dotc)
CLSOLVE_DENSE_ROUTINES(z, clsolve_complex_double, double, herk, dotc)

#ifdef __cplusplus
}
#endif
// NOLINTEND(readability-identifier-naming)
// NOLINTEND(modernize-*, bugprone-reserved-identifier, bugprone-macro-parentheses)
