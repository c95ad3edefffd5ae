// The sparse factorizations, the preconditioners and Schur complements.

#include "adapters/c/boundary.hpp"

#include <algorithm>

struct clsolve_factors {
  clsolve::adapters::for_any_scalar<clsolve::adapters::named_factors> any;
};

struct clsolve_schur {
  clsolve::adapters::for_any_scalar<clsolve::adapters::named_schur> any;
};

namespace clsolve::adapters {
namespace {

void require_no_doubt(const std::string& doubt) {
  if (!doubt.empty()) throw error(error_code::ill_conditioned, doubt);
}

template <class Handle, class Work>
int with_factors(Handle* handle, const Work& work) {
  return guarded([&] { std::visit(work, non_null(handle, "the factors' handle")->any); });
}

/// A device's copy of columns that follow each other on the host.
template <class T>
class staged_columns {
 public:
  staged_columns(const context& ctx, std::int64_t rows, std::int64_t cols, const void* values)
      : rows_(rows), cols_(cols), buffer_(ctx, static_cast<const T*>(values), rows * cols) {}
  operator matrix_view<const T>() const {
    return buffer_.matrix(rows_, cols_, layout::column_major);
  }

 private:
  std::int64_t rows_;
  std::int64_t cols_;
  buffer<T> buffer_;
};

/// Has `find(view)` write such columns, and say why they are in doubt, if they are.
template <class T, class Find>
void deliver(const context& ctx, std::int64_t rows, std::int64_t cols, void* x, const Find& find) {
  if (rows * cols > 0) non_null(x, "the result");
  buffer<T> result(ctx, rows * cols);
  const std::string doubt = find(result.matrix(rows, cols, layout::column_major));
  result.read(static_cast<T*>(x), rows * cols);
  require_no_doubt(doubt);
}

void deliver(const inertia_report& found, std::int64_t* counts) {
  std::ranges::copy(std::array{found.positive(), found.negative(), found.zero()},
                    non_null(counts, "the place for the counts"));
}

template <class T>
void deliver(const determinant_report<T>& found, void* sign, double* logarithm) {
  non_null(logarithm, "the place for the logarithm");
  *static_cast<T*>(non_null(sign, "the place for the sign")) = found.sign();
  *logarithm = found.logarithm();
}

void check_kept(std::int64_t given, std::int64_t kept) {
  if (given != kept) refuse("{} unknowns are kept, not {}", kept, given);
}

/// Where each of these entries is among a matrix's values.
template <class T>
std::vector<std::size_t> places_in(const host_matrix<T>& a, std::int64_t count,
                                   const std::int64_t* rows, const std::int64_t* cols) {
  if (count < 0) refuse("there cannot be {} entries", count);
  std::vector<std::size_t> places;
  for (std::int64_t k = 0; k < count; ++k) {
    const std::int64_t i = non_null(rows, "the list of rows")[k];
    const std::int64_t j = non_null(cols, "the list of columns")[k];
    if (i < 0 || i >= a.rows()) refuse("the matrix has no row {}", i);
    const auto end = a.columns().begin() + a.offsets().begin()[i + 1];
    const auto found = std::lower_bound(a.columns().begin() + a.offsets().begin()[i], end, j);
    if (found == end || *found != j) refuse("the matrix does not store entry ({}, {})", i, j);
    places.push_back(static_cast<std::size_t>(found - a.columns().begin()));
  }
  return places;
}

}  // namespace
}  // namespace clsolve::adapters

using namespace clsolve;
using namespace clsolve::adapters;

int clsolve_factors_create(const clsolve_context* context, const char* name,
                           const clsolve_matrix* matrix, const clsolve_options* options,
                           clsolve_factors** factors) {
  const auto make = [&]<class T>(const host_matrix<T>& a) {
    return clsolve_factors{named_factors<T>(non_null(context, "the context")->ctx,
                                            non_null(name, "the name"), a, settings_of(options))};
  };
  return created(factors, [&] { return std::visit(make, non_null(matrix, "the matrix")->a); });
}

void clsolve_factors_destroy(clsolve_factors* factors) { delete factors; }

int clsolve_factors_refresh(clsolve_factors* factors, const clsolve_matrix* matrix) {
  return with_factors(factors, [&]<class T>(named_factors<T>& f) {
    f.refresh(of_same_type<T>(non_null(matrix, "the matrix")->a));
  });
}

int clsolve_factors_solve(clsolve_factors* factors, int transpose, int64_t rows, int64_t cols,
                          const void* b, void* x) {
  return with_factors(factors, [&]<class T>(named_factors<T>& f) {
    check_arrays(f.size(), rows, cols, b, x);
    deliver<T>(f.ctx(), rows, cols, x, [&](const matrix_view<T>& result) {
      return f.solve(staged_columns<T>(f.ctx(), rows, cols, b), result, operation_of(transpose));
    });
  });
}

int clsolve_factors_solve_buffers(clsolve_factors* factors, int transpose, int layout, size_t cols,
                                  clsolve_cl_mem b, size_t b_offset, size_t b_ld, clsolve_cl_mem x,
                                  size_t x_offset, size_t x_ld) {
  return with_factors(factors, [&]<class T>(named_factors<T>& f) {
    const auto rows = static_cast<size_t>(f.size());
    require_no_doubt(f.solve(operand{b, b_offset, b_ld}.matrix<const T>(layout, rows, cols),
                             operand{x, x_offset, x_ld}.matrix<T>(layout, rows, cols),
                             operation_of(transpose)));
  });
}

int clsolve_factors_inertia(clsolve_factors* factors, int64_t* counts) {
  return with_factors(factors, [&](const auto& f) { deliver(f.complete().inertia(), counts); });
}

int clsolve_factors_rank(clsolve_factors* factors, int64_t* rank) {
  return with_factors(factors, [&](const auto& f) {
    *non_null(rank, "the place for the rank") = f.complete().rank();
  });
}

int clsolve_factors_null_vectors(clsolve_factors* factors, int transpose, int64_t rows,
                                 int64_t cols, void* z) {
  return with_factors(factors, [&]<class T>(named_factors<T>& f) {
    if (rows != f.size() || cols != f.size() - f.complete().rank())
      refuse("Z must have the matrix's rows, and as many columns as its rank falls short");
    if (cols > 0)
      std::ranges::copy(f.null_vectors(operation_of(transpose)), static_cast<T*>(non_null(z, "Z")));
  });
}

int clsolve_factors_determinant(clsolve_factors* factors, void* sign, double* logarithm) {
  return with_factors(factors,
                      [&](const auto& f) { deliver(f.complete().determinant(), sign, logarithm); });
}

int clsolve_factors_solve_factor(clsolve_factors* factors, int transpose, int64_t rows,
                                 int64_t cols, const void* b, void* x) {
  return with_factors(factors, [&]<class T>(named_factors<T>& f) {
    check_arrays(f.size(), rows, cols, b, x);
    const operation op = operation_of(transpose);
    const staged_columns<T> given(f.ctx(), rows, cols, b);
    deliver<T>(f.ctx(), rows, cols, x, [&](const matrix_view<T>& result) {
      // The transposed factors have F's conjugate.
      const direct_factors<T> factor =
          op == operation::transposed ? f.complete().transposed() : f.complete();
      op == operation::plain ? factor.solve_factor(given, result)
                             : factor.solve_factor_adjoint(given, result);
      return std::string();
    });
  });
}

int clsolve_factors_inverse_diagonal(clsolve_factors* factors, int64_t rows, void* diagonal) {
  return with_factors(factors, [&]<class T>(named_factors<T>& f) {
    if (rows != f.size()) refuse("the diagonal has {} entries, not {}", f.size(), rows);
    deliver<T>(f.ctx(), rows, 1, diagonal, [&](const matrix_view<T>& result) {
      return doubt_in(f.complete().inverse_diagonal(result.column(0)));
    });
  });
}

int clsolve_factors_inverse_entries(clsolve_factors* factors, int64_t count, const int64_t* rows,
                                    const int64_t* cols, void* values) {
  return with_factors(factors, [&]<class T>(named_factors<T>& f) {
    const std::vector<std::size_t> places = places_in(f.matrix(), count, rows, cols);
    if (count == 0) return;
    T* wanted = static_cast<T*>(non_null(values, "the result"));
    buffer<T> all(f.ctx(), std::ssize(f.matrix().values()));
    const std::string doubt = doubt_in(f.complete().inverse_entries(all));
    std::ranges::transform(places, wanted,
                           [found = all.read()](std::size_t e) { return found[e]; });
    require_no_doubt(doubt);
  });
}

int clsolve_schur_create(const clsolve_context* context, const char* name,
                         const clsolve_matrix* matrix, int64_t count, const int64_t* kept,
                         const clsolve_options* options, clsolve_schur** schur) {
  const auto make = [&]<class T>(const host_matrix<T>& a) {
    if (count < 0 || count > a.rows()) refuse("{} of {} unknowns cannot be kept", count, a.rows());
    if (count > 0) non_null(kept, "the list of kept unknowns");
    return clsolve_schur{named_schur<T>(non_null(context, "the context")->ctx,
                                        non_null(name, "the name"), a, {kept, kept + count},
                                        settings_of(options))};
  };
  return created(schur, [&] { return std::visit(make, non_null(matrix, "the matrix")->a); });
}

void clsolve_schur_destroy(clsolve_schur* schur) { delete schur; }

int clsolve_schur_refresh(clsolve_schur* schur, const clsolve_matrix* matrix) {
  return with_factors(schur, [&]<class T>(named_schur<T>& s) {
    s.refresh(of_same_type<T>(non_null(matrix, "the matrix")->a));
  });
}

int clsolve_schur_matrix(clsolve_schur* schur, int64_t count, void* s) {
  return with_factors(schur, [&]<class T>(named_schur<T>& own) {
    check_kept(count, own.size());
    deliver<T>(own.ctx(), count, count, s,
               [&](const matrix_view<T>& result) { return doubt_in(own.get().copy_to(result)); });
  });
}

int clsolve_schur_condense(clsolve_schur* schur, int64_t rows, int64_t count, int64_t cols,
                           const void* b, void* g) {
  return with_factors(schur, [&]<class T>(named_schur<T>& s) {
    check_arrays(s.rows(), rows, cols, b, b);
    check_kept(count, s.size());
    deliver<T>(s.ctx(), count, cols, g, [&](const matrix_view<T>& result) {
      return doubt_in(s.get().condense(staged_columns<T>(s.ctx(), rows, cols, b), result));
    });
  });
}

int clsolve_schur_expand(clsolve_schur* schur, int64_t rows, int64_t count, int64_t cols,
                         const void* b, const void* y, void* x) {
  return with_factors(schur, [&]<class T>(named_schur<T>& s) {
    check_arrays(s.rows(), rows, cols, b, x);
    check_kept(count, s.size());
    deliver<T>(s.ctx(), rows, cols, x, [&](const matrix_view<T>& result) {
      return doubt_in(s.get().expand(staged_columns<T>(s.ctx(), rows, cols, b),
                                     staged_columns<T>(s.ctx(), count, cols, y), result));
    });
  });
}

int clsolve_schur_inertia(clsolve_schur* schur, int64_t* counts) {
  return with_factors(schur, [&](const auto& s) { deliver(s.get().inertia(), counts); });
}

int clsolve_schur_determinant(clsolve_schur* schur, void* sign, double* logarithm) {
  return with_factors(schur,
                      [&](const auto& s) { deliver(s.get().determinant(), sign, logarithm); });
}
