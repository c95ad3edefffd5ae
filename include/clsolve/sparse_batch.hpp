#pragma once

#include <clsolve/dense_solve.hpp>
#include <clsolve/direct.hpp>

// Many sparse systems with one pattern. docs/sparse-batches.md describes the method.

namespace clsolve {

enum class batch_method {
  direct,   ///< Complete factors.
  cg,       ///< For Hermitian positive definite members that are too large to factor.
  bicgstab  ///< For others that are.
};

enum class batch_preconditioner {
  ilu,  ///< ILU0, on the pattern and its mirror image. For CG that is IC0.
  jacobi
};

struct sparse_batch_options {
  /// For `direct`. With `cholesky` and `ldl`, as with `cg`, the pattern may be either triangle.
  factorization kind = factorization::lu;
  /// Of complex members, for `ldl`.
  mirroring mirror = mirroring::hermitian;
  batch_method method = batch_method::direct;
  /// For `cg` and `bicgstab`: by default `ilu`, and the defaults of `krylov_options`.
  std::optional<batch_preconditioner> preconditioner = std::nullopt;
  std::optional<double> relative_tolerance = std::nullopt;
  std::optional<std::int64_t> max_iterations = std::nullopt;
  /// The bytes of device memory that the batch may take. By default, half of what the device has.
  std::optional<std::int64_t> memory_limit = std::nullopt;
};

namespace detail {
struct member_effort {
  std::int32_t iterations = 0;
  bool alone = false;
};
}  // namespace detail

/// The verdict on each member, and what it took.
class [[nodiscard]] sparse_batch_report : public dense_report {
 public:
  /// On its slowest column.
  std::int64_t iterations(std::int64_t member) const { return effort_of(member).iterations; }
  /// Whether it was factored by itself, which takes many times as long.
  bool was_alone(std::int64_t member) const { return effort_of(member).alone; }

  /// Not part of the API.
  sparse_batch_report(std::vector<detail::member_verdict> verdicts,
                      std::vector<detail::member_effort> efforts)
      : dense_report(std::move(verdicts)), efforts_(std::move(efforts)) {}

 private:
  const detail::member_effort& effort_of(std::int64_t member) const {
    detail::require_member(member, count());
    return efforts_[static_cast<std::size_t>(member)];
  }

  std::vector<detail::member_effort> efforts_;
};

namespace detail {

class batch_solver;
using batch_ref = std::shared_ptr<batch_solver>;

/// Members on the host, one after another.
struct host_members {
  std::int64_t count;
  /// Of each one's B and X.
  std::int64_t columns;
  const void* values;
  const void* b;
  bool shares_b;
  void* x;
};

CLSOLVE_API batch_ref make_batch(executor& exec, any_host_matrix typical,
                                 const sparse_batch_options& options);
CLSOLVE_API batch_ref make_batch(executor& exec, const csr_ref& typical,
                                 const sparse_batch_options& options);
CLSOLVE_API std::int64_t size_of_members(const batch_ref& batch);
CLSOLVE_API std::int64_t entries_of_members(const batch_ref& batch);
CLSOLVE_API sparse_batch_report solve_members(const batch_ref& batch, const matrix_ref& values,
                                              const matrix_ref& b, const matrix_ref& x);
CLSOLVE_API sparse_batch_report solve_members(const batch_ref& batch, const host_members& members);
/// For vectors with so many elements. Gives the members and their one column, with no pointers.
CLSOLVE_API host_members members_in(const batch_ref& batch, std::size_t values, std::size_t b);

}  // namespace detail

/// Solves many systems, its *members*, that have one pattern. It keeps the analysis of that
/// pattern, and no member's factors. Copies share it, and it keeps the context alive.
template <class T>
class sparse_batch {
 public:
  /// The pivots are planned for the values of a `typical` member. These throw as
  /// `direct_analysis` does, and if an option is set that the method has no use for.
  sparse_batch(const context& ctx, host_matrix<T> typical, const sparse_batch_options& options = {})
      : ref_(detail::make_batch(ctx.executor(), std::move(typical), options)) {}
  sparse_batch(const context& ctx, const csr_view<const T>& typical,
               const sparse_batch_options& options = {})
      : ref_(detail::make_batch(ctx.executor(), typical.ref(), options)) {}

  /// The rows of a member, and its values, which come in the order of the typical one's.
  std::int64_t size() const { return detail::size_of_members(ref_); }
  std::int64_t entries() const { return detail::entries_of_members(ref_); }

  /// `values` has a column for each member. X has k columns for each in turn, and B has as many, or
  /// k that all share. X must overlap neither. Each x is refined and judged. Waits.
  sparse_batch_report solve(const matrix_view<const T>& values, const matrix_view<const T>& b,
                            const matrix_view<T>& x) const {
    return detail::solve_members(ref_, values.ref(), b.ref(), x.ref());
  }
  /// The same on the host, with each member's numbers after those of the last. `b` has one column
  /// for each, or one for all, and `x` is resized. A batch may be larger than the device.
  sparse_batch_report solve(const std::vector<T>& values, const std::vector<T>& b,
                            std::vector<T>& x) const {
    const detail::host_members shape = detail::members_in(ref_, values.size(), b.size());
    if (&x != &b && &x != &values) x.resize(static_cast<std::size_t>(shape.count * size()));
    return detail::solve_members(
        ref_, {shape.count, 1, values.data(), b.data(), shape.shares_b, x.data()});
  }
  /// The same in your own arrays, for `count` members that each have so many columns of B.
  sparse_batch_report solve(std::int64_t count, const T* values, const T* b, T* x,
                            std::int64_t columns = 1) const {
    return detail::solve_members(ref_, {count, columns, values, b, false, x});
  }

 private:
  detail::batch_ref ref_;
};

}  // namespace clsolve
