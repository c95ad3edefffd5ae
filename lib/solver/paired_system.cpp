#include "solver/paired_system.hpp"

#include "codegen/solver_families.hpp"
#include "runtime/transfer.hpp"
#include "sparse/spmv.hpp"

namespace clsolve::detail {
namespace {

template <class T>
using single_of = std::conditional_t<std::is_floating_point_v<T>, float, std::complex<float>>;

/// Calls `visit` with a zero of `type`, which is in double precision.
template <class Visitor>
void with_double_type(element_type type, Visitor visit) {
  is_complex(type) ? visit(std::complex<double>()) : visit(0.0);
}

template <class T>
struct split_values {
  void add(T value) {
    high.push_back(static_cast<single_of<T>>(value));
    low.push_back(static_cast<single_of<T>>(value - static_cast<T>(high.back())));
  }

  std::vector<single_of<T>> high;
  std::vector<single_of<T>> low;
};

/// One factor for the whole matrix keeps what multigrid and null vectors rest on. So rows and
/// columns get their own only if they are too uneven for that.
template <class T>
std::pair<list<double>, list<double>> scales_for(const host_matrix<T>& a, bool hermitian) {
  constexpr double widest_range = 0x1p40;
  auto in_line = list<double>::filled(2 * a.rows());
  a.for_each([&](extent i, extent j, const T& value) {
    for (const extent line : {i, a.rows() + j})
      in_line[line] = std::max(in_line[line], size_of_entry(value));
  });
  std::erase(in_line, 0.0);
  const auto ones = list<double>::filled(a.rows(), 1);
  if (in_line.empty()) return {ones, ones};
  const auto [least, greatest] = std::ranges::minmax(in_line);
  if (greatest <= widest_range * least) {
    const double size =
        power_of_two_near(std::sqrt(least) * std::sqrt(greatest), element_type::float64);
    return {list<double>::filled(a.rows(), 1 / size), ones};
  }
  const preparation even = equilibrate(a);
  return {even.row_scales(), hermitian ? even.row_scales() : even.column_scales()};
}

}  // namespace

paired_matrix::paired_matrix(executor& exec, const any_host_matrix& a, bool hermitian)
    : exec_(&exec) {
  with_double_type(type_of(a), [&]<class T>(T) {
    const auto& given = std::get<host_matrix<T>>(a);
    std::tie(row_scales_, column_scales_) = scales_for(given, hermitian);
    const host_matrix<T> sparse = given.to_sparse();
    split_values<T> parts;
    sparse.for_each([&](extent i, extent j, const T& value) {
      parts.add(value * row_scales_[i] * column_scales_[j]);
    });
    auto high = host_matrix<single_of<T>>::csr(sparse.rows(), sparse.cols(), sparse.offsets(),
                                               sparse.columns(), std::move(parts.high));
    high_ = owned_csr::copy_of(exec, high);
    low_ = {exec, single_type(type_of(a)), std::ssize(parts.low), parts.low.data()};
    rounded_ = given.is_dense() ? high.to_dense() : std::move(high);
  });
}

extent paired_matrix::bytes() const {
  return (high_.ref().rows + high_.ref().entries) * size_of(element_type::int32) +
         2 * bytes_of(low_);
}

void paired_matrix::residual(const paired_vector& b, const paired_vector& x,
                             const work_vector& r) const {
  const csr_ref a = high_.ref();
  launch_loop(*exec_, {families::pairs, r.ref().type}, "paired_residual", a.rows + a.entries,
              {a.rows,
               a.offsets.memory,
               a.columns.memory,
               {a.values.memory, 8 * a.entries},
               low_,
               {x.high, x.low, b.high, b.low},
               r});
}

void paired_matrix::products(const paired_vector& x, const work_vector& y) const {
  spmv_moduli(*exec_, high_.ref(), x.high.ref(), y.ref());
}

paired_vector to_pairs(executor& exec, element_type type, const void* values,
                       const list<double>& scales) {
  paired_vector made;
  with_double_type(type, [&]<class T>(T) {
    split_values<T> parts;
    for (extent i = 0; i < scales.count(); ++i)
      parts.add(values != nullptr ? static_cast<const T*>(values)[i] * scales[i] : T());
    made = {{exec, single_type(type), scales.count(), parts.high.data()},
            {exec, single_type(type), scales.count(), parts.low.data()}};
  });
  return made;
}

void from_pairs(const executor& exec, const paired_vector& x, const list<double>& scales,
                void* values) {
  with_double_type(x.high.ref().type, [&]<class T>(T) {
    const list<single_of<T>> high = download<single_of<T>>(exec, x.high.ref());
    const list<single_of<T>> low = download<single_of<T>>(exec, x.low.ref());
    for (extent i = 0; i < scales.count(); ++i)
      static_cast<T*>(values)[i] = (static_cast<T>(high[i]) + static_cast<T>(low[i])) * scales[i];
  });
}

void add_to_pairs(executor& exec, double scale, const matrix_ref& d, const paired_vector& x) {
  launch_loop(exec, {families::pairs, d.type}, "paired_update", d.rows,
              {d.rows, argument(d.type, scale), {d.memory, d.rows}, {x.high, x.low}});
}

}  // namespace clsolve::detail
