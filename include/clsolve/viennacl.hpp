#pragma once

#ifndef VIENNACL_WITH_OPENCL
#error "Define VIENNACL_WITH_OPENCL for the whole program, as ViennaCL's OpenCL back end needs"
#endif

#include <clsolve/amg.hpp>
#include <clsolve/dense.hpp>
#include <clsolve/error.hpp>
#include <clsolve/factors.hpp>

#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/detail/amg/amg_base.hpp>
#include <viennacl/linalg/detail/ilu/ilu0.hpp>
#include <viennacl/linalg/ichol.hpp>
#include <viennacl/matrix.hpp>
#include <viennacl/vector.hpp>

// clsolve on ViennaCL's own objects, with no copy. Work goes to the current queue of the operands'
// context, through `context::for_queue`, so it is in order with ViennaCL's own.

namespace clsolve::vcl {
namespace detail {

template <class M>
using transposed = viennacl::matrix_expression<const M, const M, viennacl::op_trans>;

inline cl_mem memory_of(const viennacl::backend::mem_handle& handle) {
  if (handle.get_active_handle_id() == viennacl::MEMORY_NOT_INITIALIZED) return nullptr;
  if (handle.get_active_handle_id() != viennacl::OPENCL_MEMORY)
    throw error(error_code::invalid_argument, "a ViennaCL operand is not in OpenCL memory");
  return handle.opencl_handle().get();
}

template <class Dense>
const viennacl::backend::mem_handle& handle_of(const Dense& a) {
  return a.handle();
}
template <class T, unsigned Alignment>
const viennacl::backend::mem_handle& handle_of(const viennacl::compressed_matrix<T, Alignment>& a) {
  return a.handle1();
}
template <class M>
const viennacl::backend::mem_handle& handle_of(const transposed<M>& a) {
  return handle_of(a.lhs());
}

template <class T>
inline constexpr bool is_proxy = false;
template <class V>
inline constexpr bool is_proxy<viennacl::vector_range<V>> = true;
template <class V>
inline constexpr bool is_proxy<viennacl::vector_slice<V>> = true;
template <class M>
inline constexpr bool is_proxy<viennacl::matrix_range<M>> = true;
template <class M>
inline constexpr bool is_proxy<viennacl::matrix_slice<M>> = true;

inline std::int64_t count(viennacl::vcl_size_t size) { return static_cast<std::int64_t>(size); }

}  // namespace detail

/// The context for these operands. Empty ones have no say, and if all are empty it is ViennaCL's
/// current one. Throws if they belong to different ViennaCL contexts, or are not in OpenCL memory.
template <class... Operands>
context context_of(const Operands&... operands) {
  const viennacl::ocl::context* owner = nullptr;
  for (const viennacl::backend::mem_handle* handle : {&detail::handle_of(operands)...}) {
    if (detail::memory_of(*handle) == nullptr) continue;
    const viennacl::ocl::context* next = &handle->opencl_handle().context();
    if (owner != nullptr && owner != next)
      throw error(error_code::invalid_argument, "the operands are in different ViennaCL contexts");
    owner = next;
  }
  if (owner == nullptr) owner = &viennacl::ocl::current_context();
  return context::for_queue(owner->get_queue().handle().get());
}

// Views of vectors and matrices, their ranges and slices, and `trans()` of a matrix. A view lasts
// until its object is resized or gets new buffers, as a sparse one does from `viennacl::copy`.

template <class T>
vector_view<const T> view(const viennacl::vector_base<T>& x) {
  return vector_view<const T>::strided(detail::memory_of(x.handle()), detail::count(x.size()),
                                       detail::count(x.stride()), detail::count(x.start()));
}
template <class T>
vector_view<T> view(viennacl::vector_base<T>& x) {
  return vector_view<T>(vcl::view(std::as_const(x)).ref());
}

template <class T>
matrix_view<const T> view(const viennacl::matrix_base<T>& a) {
  using detail::count;
  const std::int64_t down = a.row_major() ? count(a.internal_size2()) : 1;
  const std::int64_t across = a.row_major() ? 1 : count(a.internal_size1());
  return matrix_view<const T>::strided(
      detail::memory_of(a.handle()), count(a.size1()), count(a.size2()), count(a.stride1()) * down,
      count(a.stride2()) * across, count(a.start1()) * down + count(a.start2()) * across);
}
template <class T>
matrix_view<T> view(viennacl::matrix_base<T>& a) {
  return matrix_view<T>(vcl::view(std::as_const(a)).ref());
}
/// It can be written, as ViennaCL writes to `trans(B)`, since `trans()` forgets what was const.
template <class T>
matrix_view<T> view(const detail::transposed<viennacl::matrix_base<T>>& a) {
  return matrix_view<T>(vcl::view(a.lhs()).transposed().ref());
}
/// So can the result of `project()`.
template <class Proxy, class = std::enable_if_t<detail::is_proxy<Proxy>>>
auto view(Proxy&& part) {
  return vcl::view(part);
}

/// Waits for the check of the pattern, as `csr_view::wrap` does.
template <class T, unsigned Alignment>
csr_view<const T> view(const viennacl::compressed_matrix<T, Alignment>& a) {
  using namespace detail;
  using indices = vector_view<const std::uint32_t>;
  const std::int64_t rows = count(a.size1());
  const std::int64_t capacity = count(a.nnz());
  return csr_view<const T>::wrap(context_of(a), rows, count(a.size2()),
                                 indices::wrap(memory_of(a.handle1()), rows > 0 ? rows + 1 : 0),
                                 indices::wrap(memory_of(a.handle2()), capacity),
                                 vector_view<const T>::wrap(memory_of(a.handle()), capacity));
}
template <class T, unsigned Alignment>
csr_view<T> view(viennacl::compressed_matrix<T, Alignment>& a) {
  return csr_view<T>(vcl::view(std::as_const(a)).ref());
}

namespace detail {

constexpr clsolve::detail::triangle part_of(viennacl::linalg::lower_tag /*tag*/) {
  return {false, false};
}
constexpr clsolve::detail::triangle part_of(viennacl::linalg::upper_tag /*tag*/) {
  return {true, false};
}
constexpr clsolve::detail::triangle part_of(viennacl::linalg::unit_lower_tag /*tag*/) {
  return {false, true};
}
constexpr clsolve::detail::triangle part_of(viennacl::linalg::unit_upper_tag /*tag*/) {
  return {true, true};
}

template <class Dense, class T>
void substitute(const context& ctx, const Dense& a, clsolve::detail::triangle part,
                const matrix_view<T>& b) {
  clsolve::triangular_solve(ctx, triangular_view<const T>(vcl::view(a), part), b);
}
template <class T, unsigned Alignment>
void substitute(const context& ctx, const viennacl::compressed_matrix<T, Alignment>& a,
                clsolve::detail::triangle part, const matrix_view<T>& b) {
  sparse_triangular_solver<T>(ctx, {vcl::view(a), part}).apply(b);
}
template <class T, unsigned Alignment>
void substitute(const context& ctx, const transposed<viennacl::compressed_matrix<T, Alignment>>& a,
                clsolve::detail::triangle part, const matrix_view<T>& b) {
  sparse_triangular_solver<T>(ctx, {vcl::view(a.lhs()), part.transposed()}).transposed().apply(b);
}

template <template <class> class View, class T>
matrix_view<T> columns_of(const View<T>& b) {
  static_assert(!std::is_const_v<T>, "the right-hand side is read-only");
  return b;
}

/// A new object with the size, the layout and the context of `b`.
template <class T>
viennacl::vector<T> like(const viennacl::vector_base<T>& b) {
  return viennacl::vector<T>(b.size(), viennacl::traits::context(b));
}
template <class T>
viennacl::matrix_base<T> like(const viennacl::matrix_base<T>& b) {
  return viennacl::matrix_base<T>(b.size1(), b.size2(), b.row_major(),
                                  viennacl::traits::context(b));
}
template <class T>
viennacl::matrix_base<T> like(const transposed<viennacl::matrix_base<T>>& b) {
  const viennacl::matrix_base<T>& m = b.lhs();
  return viennacl::matrix_base<T>(m.size2(), m.size1(), m.row_major(),
                                  viennacl::traits::context(m));
}

/// What the preconditioners share. `Tag` is the one that ViennaCL's counterpart takes.
template <class Factors, class Options, class Tag, class Matrix>
class preconditioner {
 public:
  /// These wait, and throw `error_code::numerical_failure`, naming the row, at a bad pivot.
  explicit preconditioner(const Matrix& a, const Options& options = {})
      : context_(context_of(a)), factors_(context_, vcl::view(a), options), entries_(a.nnz()) {
    factors_.status().require_ok();
  }
  preconditioner(const Matrix& a, const Tag& /*tag*/) : preconditioner(a) {}

  /// Takes the values of a matrix with the same pattern in the same order. Only enqueues, so
  /// a bad pivot shows in `factors().status()`.
  void refresh(const Matrix& a) {
    if (count(a.size1()) != factors_.size() || a.size2() != a.size1() || a.nnz() != entries_)
      throw error(error_code::invalid_argument,
                  "refresh needs the same pattern, but the size or the number of entries differs");
    in_order_with(context_of(a), [&] {
      factors_.refresh(vector_view<const scalar>::wrap(memory_of(a.handle()), count(a.nnz())));
    });
  }

  /// Overwrites x with the solution of M y = x. Only enqueues.
  template <class Vector>
  void apply(Vector& x) const {
    in_order_with(context_of(x), [&] { factors_.apply(vcl::view(x)); });
  }

  const Factors& factors() const noexcept { return factors_; }

 private:
  using scalar = typename viennacl::result_of::cpu_value_type<Matrix>::type;

  /// ViennaCL may have switched to another queue since the factors were made.
  template <class Work>
  void in_order_with(const context& theirs, const Work& work) const {
    if (theirs.handle() != context_.handle())
      throw error(error_code::invalid_argument, "the operands are in different ViennaCL contexts");
    const bool switched = theirs.queue() != context_.queue();
    if (switched) context_.enqueue_wait(theirs.record().handle());
    work();
    if (switched) theirs.enqueue_wait(context_.record().handle());
  }

  context context_;
  Factors factors_;
  viennacl::vcl_size_t entries_;
};

/// ViennaCL's tag is kept but not obeyed: its choices are among methods that this one replaces.
template <class Matrix, class T = typename viennacl::result_of::cpu_value_type<Matrix>::type>
class multigrid : public preconditioner<amg<T>, amg_options, viennacl::linalg::amg_tag, Matrix> {
 public:
  explicit multigrid(const Matrix& a, const amg_options& options = {})
      : multigrid::preconditioner(a, options) {}
  multigrid(const Matrix& a, const viennacl::linalg::amg_tag& tag)
      : multigrid::preconditioner(a), tag_(tag) {}

  /// The constructor has done this already.
  void setup() {}
  /// As ViennaCL counts them, without the coarsest.
  viennacl::vcl_size_t levels() const { return this->factors().hierarchy().rows().size() - 1; }
  viennacl::vcl_size_t size(viennacl::vcl_size_t level) const {
    return static_cast<viennacl::vcl_size_t>(this->factors().hierarchy().rows().at(level));
  }
  const viennacl::linalg::amg_tag& tag() const noexcept { return tag_; }

 private:
  viennacl::linalg::amg_tag tag_;
};

/// In `detail`, like the classes above, so that an unqualified `solve` in ViennaCL does not find
/// ours.
class lu_pivots {
 public:
  /// As `lu_factor` gives them.
  vector_view<const std::int32_t> swaps() const { return swaps_.view(); }
  const pivot_status& status() const noexcept { return status_; }

  /// Not part of the API.
  lu_pivots(buffer<std::int32_t> swaps, pivot_status status)
      : swaps_(std::move(swaps)), status_(std::move(status)) {}

 private:
  buffer<std::int32_t> swaps_;
  pivot_status status_;
};

}  // namespace detail

/// Overwrites B with the solution of A X = B, where A is the triangle that one of ViennaCL's four
/// tags names. Either may be a range, a slice or `trans()`, and B a vector. For a dense A it only
/// enqueues. A `compressed_matrix` is analysed on each call, which waits.
template <class A, class B, class Tag>
void inplace_solve(const A& a, B&& b, Tag tag) {
  detail::substitute(context_of(a, b), a, detail::part_of(tag), detail::columns_of(vcl::view(b)));
}

/// The same into a new vector or matrix.
template <class A, class B, class Tag>
auto solve(const A& a, const B& b, Tag tag) {
  const context ctx = context_of(a, b);
  auto x = detail::like(b);
  clsolve::copy(ctx, vcl::view(b), vcl::view(x));
  vcl::inplace_solve(a, x, tag);
  return x;
}

using lu_pivots = detail::lu_pivots;

/// `lu_factor` in place. Unlike ViennaCL's it pivots, so keep the result for `lu_substitute`.
template <class A>
[[nodiscard]] lu_pivots lu_factorize(A&& a) {
  const context ctx = context_of(a);
  const auto matrix = vcl::view(a);
  buffer<std::int32_t> swaps(ctx, (std::min)(matrix.rows(), matrix.cols()));
  pivot_status status = clsolve::lu_factor(ctx, matrix, swaps);
  return {std::move(swaps), std::move(status)};
}

/// Overwrites B, a vector or a matrix, with the solution.
template <class A, class B>
void lu_substitute(const A& lu, const lu_pivots& pivots, B&& b) {
  clsolve::lu_solve(context_of(lu, b), vcl::view(lu), pivots.swaps(),
                    detail::columns_of(vcl::view(b)));
}

/// Preconditioners for ViennaCL's CG, BiCGStab and GMRES. `Matrix` is a `compressed_matrix`. They
/// take ViennaCL's tag, or `ilu_options`, `ic_options` and `amg_options`.
template <class Matrix>
using ilu0_precond =
    detail::preconditioner<ilu<typename viennacl::result_of::cpu_value_type<Matrix>::type>,
                           ilu_options, viennacl::linalg::ilu0_tag, Matrix>;
template <class Matrix>
using ichol0_precond =
    detail::preconditioner<ic<typename viennacl::result_of::cpu_value_type<Matrix>::type>,
                           ic_options, viennacl::linalg::ichol0_tag, Matrix>;
template <class Matrix>
using amg_precond = detail::multigrid<Matrix>;

}  // namespace clsolve::vcl
