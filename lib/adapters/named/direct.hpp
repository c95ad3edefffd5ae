#pragma once

#include <clsolve/options.hpp>
#include <clsolve/properties.hpp>
#include <clsolve/schur.hpp>

#include "adapters/named/refuse.hpp"

#include <algorithm>

// Sparse factorizations and Schur complements by name. A failure is thrown.

namespace clsolve::adapters {

/// The name that leaves the kind of factorization to the matrix.
inline constexpr std::string_view any_kind = "auto";

inline bool is_complete(std::string_view name) {
  return name == any_kind || find_preconditioner(name).is_complete();
}

/// Gives why a result is in doubt, if it is.
[[nodiscard]] inline std::string doubt_in(const direct_report& report) {
  if (!report.ok() && report.outcome() != solve_outcome::ill_conditioned)
    throw error(error_code::numerical_failure, report.reason());
  return report.reason();
}

/// What `name` asks for, in the order to try them.
template <class T>
std::vector<direct_options> choices_for(std::string_view name, const host_matrix<T>& a,
                                        const named_options& given) {
  if (!is_complete(name)) refuse("\"{}\" is not a complete factorization", name);
  direct_options options{.ordering = given.for_solver().ordering,
                         .match = given.solver.match,
                         .single_precision = given.solver.single_precision.value_or(false),
                         .pivot_tolerance = given.solver.pivot_tolerance,
                         .memory_limit = given.solver.memory_limit,
                         .pivot_threshold = given.solver.pivot_threshold};
  if (given.solve.progress)
    options.progress = [ask = given.solve.progress](direct_phase, double) { return ask({0, 1}); };
  const std::optional<preconditioner_kind> kind =
      name == any_kind ? std::nullopt : std::optional(find_preconditioner(name).kind());
  if (kind == preconditioner_kind::ilu) return {options};
  direct_options cholesky = options;
  cholesky.kind = factorization::cholesky;
  if (kind == preconditioner_kind::ic) return {cholesky};

  const matrix_properties found(a);
  if (kind || found.is_hermitian() || found.is_symmetric()) options.kind = factorization::ldl;
  if (found.is_symmetric() && !found.is_hermitian()) options.mirror = mirroring::symmetric;
  if (kind || !found.is_hermitian()) return {options};
  return {cholesky, options};
}

/// Gives `make(options)` for the first choice that does not fail, and puts that in `taken`.
template <class Make>
auto first_that_works(const std::vector<direct_options>& choices, direct_options& taken,
                      const Make& make) {
  for (std::size_t k = 0;; ++k) {
    try {
      taken = choices[k];
      return make(taken);
    } catch (const error& e) {
      if (e.code() != error_code::numerical_failure || k + 1 == choices.size()) throw;
    }
  }
}

template <class T>
bool is_one_triangle(const host_matrix<T>& a) {
  bool has_lower = false;
  bool has_upper = false;
  a.for_each([&](std::int64_t i, std::int64_t j, const T& value) {
    if (a.is_dense() && value == T()) return;
    has_lower = has_lower || j < i;
    has_upper = has_upper || j > i;
  });
  return has_lower != has_upper;
}

/// How one triangle stands for the whole, if it may for factors of this name.
inline std::optional<mirroring> mirror_for(std::string_view name, const direct_options& taken) {
  if (name == any_kind || taken.kind == factorization::lu) return std::nullopt;
  return taken.mirror;
}

/// Whether new values still have the symmetry that such factors take for granted.
template <class T>
bool suits(std::string_view name, const direct_options& taken, const host_matrix<T>& a) {
  if (taken.kind == factorization::lu || (mirror_for(name, taken) && is_one_triangle(a)))
    return true;
  const matrix_properties found(a);
  return taken.mirror == mirroring::hermitian ? found.is_hermitian() : found.is_symmetric();
}

/// The whole matrix that a triangle stands for.
template <class T>
host_matrix<T> mirrored(const host_matrix<T>& triangle, mirroring mirror) {
  const host_matrix<T> a = triangle.to_sparse();
  return host_matrix<T>::compressed(
      compressed_arrays<T>{a.rows(), a.cols(), std::ssize(a.values()), a.offsets().data(),
                           a.columns().data(), a.values().data(), layout::row_major,
                           mirror == mirroring::hermitian ? given_entries::hermitian_triangle
                                                          : given_entries::symmetric_triangle});
}

/// The current matrix of some factors, in the pattern that they were made for.
template <class T>
class kept_matrix {
 public:
  explicit kept_matrix(host_matrix<T> a) : a_(a.is_dense() ? a.to_sparse() : std::move(a)) {}

  const host_matrix<T>& get() const { return std::get<host_matrix<T>>(a_); }

  /// Throws if a sparse matrix has gained an entry. A dense one's zeros may move, and it returns
  /// false if they have. With `mirror`, one triangle may stand for a matrix that was given whole.
  bool take_values(const host_matrix<T>& a, std::optional<mirroring> mirror) {
    if (mirror && is_one_triangle(a) && !is_one_triangle(get())) {
      const host_matrix<T> whole = mirrored(a, *mirror);
      return take_values(a.is_dense() ? whole.to_dense() : whole, std::nullopt);
    }
    if (a.is_dense() && a.rows() == get().rows() && a.cols() == get().cols()) {
      host_matrix<T> sparse = a.to_sparse();
      const bool is_same =
          sparse.offsets() == get().offsets() && sparse.columns() == get().columns();
      a_ = std::move(sparse);
      return is_same;
    }
    auto values = std::get<std::vector<T>>(detail::values_in_pattern(a_, a));
    std::get<host_matrix<T>>(a_).swap_values(values);
    return true;
  }

 private:
  detail::any_host_matrix a_;
};

template <class T>
class named_schur {
 public:
  named_schur(context ctx, std::string_view name, host_matrix<T> a,
              const std::vector<std::int64_t>& kept, named_options options)
      : context_(std::move(ctx)), name_(name), options_(std::move(options)), a_(std::move(a)) {
    for (const std::int64_t v : kept) {
      if (v < 0 || v >= rows())
        refuse("unknown {} is to be kept, but they are numbered from 0 to {}", v, rows() - 1);
      kept_.push_back(static_cast<std::int32_t>(v));
    }
    start();
  }

  const context& ctx() const { return context_; }
  std::int64_t rows() const { return a_.get().rows(); }
  std::int64_t size() const { return std::ssize(kept_); }

  const schur_complement<T>& get() const {
    if (!made_) throw error(error_code::numerical_failure, "the last refresh failed");
    return *made_;
  }

  void refresh(const host_matrix<T>& a) {
    const bool has_pattern = a_.take_values(a, mirror_for(name_, taken_));
    std::optional<schur_complement<T>> last = std::exchange(made_, std::nullopt);
    try {
      if (last && has_pattern && suits(name_, taken_, a_.get())) {
        last->refactor(buffer<T>(context_, a_.get().values()));
        made_ = std::move(last);
        return;
      }
    } catch (const error& e) {
      if (e.code() != error_code::numerical_failure || name_ != any_kind) throw;
    }
    last.reset();
    start();
  }

 private:
  void start() {
    made_ = first_that_works(choices_for(name_, a_.get(), options_), taken_,
                             [&](const direct_options& options) {
                               return schur_complement<T>(context_, a_.get(), kept_, options);
                             });
  }

  context context_;
  std::string name_;
  named_options options_;
  kept_matrix<T> a_;
  std::vector<std::int32_t> kept_;
  direct_options taken_;
  std::optional<schur_complement<T>> made_;
};

}  // namespace clsolve::adapters
