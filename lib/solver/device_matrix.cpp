#include <clsolve/dense.hpp>

#include "blas/gemm.hpp"
#include "blas/moduli.hpp"
#include "core/fail.hpp"
#include "krylov/row_errors.hpp"
#include "solver/system_matrix.hpp"
#include "sparse/check_csr.hpp"

namespace clsolve::detail {
namespace {

/// Calls `make` with a value of the scalar type.
template <class Maker>
any_host_matrix for_type(element_type type, Maker make) {
  switch (type) {
    case element_type::float32: return make(float{});
    case element_type::float64: return make(double{});
    case element_type::complex_float: return make(std::complex<float>{});
    default: return make(std::complex<double>{});
  }
}

}  // namespace

element_type type_of(const any_host_matrix& a) { return static_cast<element_type>(a.index()); }

extent bytes_of(const any_host_matrix& a) {
  return std::visit(
      [&](const auto& m) {
        return 4 * (std::ssize(m.offsets()) + std::ssize(m.columns())) +
               size_of(type_of(a)) * std::ssize(m.values());
      },
      a);
}

any_host_matrix read_matrix(executor& exec, const csr_ref& a) {
  check_arrays(exec, a);
  require(a.entries < max_index, "a solver's matrix is limited to {} entries", max_index - 1);
  auto offsets = read_indices<std::int32_t>(exec, a.offsets);
  if (offsets.empty()) offsets.push_back(static_cast<std::int32_t>(base_of(a)));
  return for_type(a.values.type, [&]<class T>(T) {
    return host_matrix<T>::csr(a.rows, a.cols, std::move(offsets),
                               read_indices<std::int32_t>(exec, a.columns),
                               download<T>(exec, a.values), a.base);
  });
}

any_host_matrix read_matrix(executor& exec, const matrix_ref& a) {
  require_single(a, "a solver");
  check_input(exec, a, "the matrix");
  const device_array packed(exec, a.type, a.rows * a.cols);
  copy(exec, a, {packed.ref().memory, a.type, a.rows, a.cols, 1, a.rows});
  return for_type(a.type, [&]<class T>(T) {
    return host_matrix<T>::dense(a.rows, a.cols, download<T>(exec, packed.ref()));
  });
}

device_matrix::device_matrix(executor& exec, const any_host_matrix& a)
    : size_(std::visit([](const auto& m) { return m.rows(); }, a)) {
  check_input(exec, {.type = type_of(a)}, "the matrix");
  std::visit(
      [&](const auto& m) {
        offsets_ = device_copy(exec, m.offsets());
        columns_ = device_copy(exec, m.columns());
        values_ = {exec, type_of(a), std::ssize(m.values()), m.values().data()};
        csr_ = {size_,
                size_,
                offsets_.ref(),
                columns_.ref(),
                values_.ref(),
                index_base::zero,
                std::ssize(m.columns())};
        // A host matrix's pattern needs no checking.
        for (std::size_t i = 1; i < m.offsets().size(); ++i)
          csr_.longest_row =
              std::max<extent>(csr_.longest_row, m.offsets()[i] - m.offsets()[i - 1]);
      },
      a);
}

void device_matrix::write(const executor& exec, const any_host_matrix& a) const {
  std::visit([&](const auto& m) { upload(exec, m.values().data(), values_.ref()); }, a);
}

operator_ref device_matrix::as_operator() const {
  if (!offsets_.ref().empty()) return make_operator(csr_);
  const matrix_ref a{values_.ref().memory, values_.ref().type, size_, size_, 1, size_};
  const auto product = [a](const context& ctx, const matrix_ref& x, const matrix_ref& y) {
    set_zero(ctx.executor(), y);
    gemm(ctx.executor(), a, x, y);
    axpby(ctx.executor(), 0, y, -1, y);
  };
  const auto moduli = [a](const context& ctx, const matrix_ref& x, const matrix_ref& y) {
    gemv_moduli(ctx.executor(), a, x, y);
  };
  return {size_, size_, product, nullptr, moduli};
}

}  // namespace clsolve::detail
