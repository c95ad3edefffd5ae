#include "multigrid/outside_solver.hpp"

#include "distributed/ghost_rows.hpp"

namespace clsolve::detail {
namespace {

/// Multiplies by one diagonal, solves, and multiplies by another.
template <class T>
class scaled_solver final : public operator_base {
 public:
  scaled_solver(halo unknowns, std::shared_ptr<const coarse_solver> solve, list<T> before,
                list<T> after, bool is_transposed)
      : operator_base(before.count(), before.count()),
        unknowns_(std::move(unknowns)),
        solve_(std::move(solve)),
        before_(std::move(before)),
        after_(std::move(after)),
        is_transposed_(is_transposed) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    list<T> v = download<T>(exec, unknowns_.own_part(b));
    std::ranges::transform(v, before_, v.begin(), std::multiplies());
    unknowns_.ranks().begin_exchange([solve = solve_, size = v.size(), turned = is_transposed_] {
      (*solve)(std::vector<T>(size).data(), turned);
    });
    (*solve_)(v.data(), is_transposed_);
    std::ranges::transform(v, after_, v.begin(), std::multiplies());
    v.resize(to_size(x.rows));
    upload(exec, v.data(), x);
  }
  operator_ref transposed() override {
    return std::make_shared<scaled_solver>(unknowns_, solve_, after_, before_, !is_transposed_);
  }

 private:
  halo unknowns_;
  std::shared_ptr<const coarse_solver> solve_;
  list<T> before_;
  list<T> after_;
  bool is_transposed_;
};

/// The modes of a matrix whose unknowns have been divided by `scales`.
template <class Real>
std::vector<std::vector<double>> scaled_modes(const executor& exec, const nodal_modes& modes,
                                              const list<Real>& scales, extent own) {
  const list<Real> values = download<Real>(exec, modes.values.ref());
  std::vector<std::vector<double>> all(to_size(modes.count));
  for (extent m = 0; m < modes.count; ++m)
    for (extent i = 0; i < own; ++i)
      all[to_size(m)].push_back((modes.has_values ? values[i * modes.count + m] : 1) / scales[i]);
  return all;
}

/// Rows and columns are divided by the roots of their masses. A pivot that is only rounding then
/// has the same size in any row, by which the solver can know it. A row with no mass is that of a
/// mode that depends on others, and gets a diagonal entry of 1.
template <class T>
operator_ref solver_in(executor& exec, const level& last, const working_level& from,
                       bool is_hermitian) {
  using real = decltype(std::abs(T()));
  const halo& unknowns = last.unknowns();
  const csr_ref a = unknowns.own_rows(exec, from.a);
  const list<real> masses = download<real>(exec, from.masses->ref());
  list<real> scales = masses;
  for (real& scale : scales) scale = scale > 0 ? 1 / std::sqrt(scale) : 1;

  const index_list offsets = download<std::int32_t>(exec, a.offsets);
  const index_list columns = download<std::int32_t>(exec, row_range(a.columns, 0, a.entries));
  list<T> values = download<T>(exec, row_range(a.values, 0, a.entries));
  list<T> before = download<T>(exec, unknowns.own_part(from.all_pivots()));
  const ghost_numbering numbering = ghost_numbering::of(unknowns, a.rows);
  coarse_rows rows{.block_size = static_cast<int>(unknowns.width()),
                   .is_hermitian = is_hermitian,
                   .offsets = {0},
                   .columns = {},
                   .values = values.data(),
                   .modes = scaled_modes(exec, *last.modes, scales, a.rows)};
  for (extent i = 0; i < a.rows; ++i) {
    before[i] *= scales[i];
    for (extent e = offsets[i]; e < offsets[i + 1]; ++e) {
      values[e] = values[e] * scales[i] * scales[columns[e]];
      if (masses[i] == 0 && columns[e] == i) values[e] = 1;
      rows.columns.push_back(numbering.origin_of(columns[e]));
    }
    rows.offsets.push_back(offsets[i + 1]);
  }
  return std::make_shared<scaled_solver<T>>(
      unknowns, std::make_shared<coarse_solver>(unknowns.ranks().begin_exchange().solver_for(rows)),
      std::move(before), list<T>(scales.begin(), scales.begin() + a.rows), false);
}

}  // namespace

operator_ref outside_solver(executor& exec, const level& last, const working_level& from,
                            bool is_hermitian) {
  return with_scalar_type(from.a.values.type,
                          [&]<class T>(T) { return solver_in<T>(exec, last, from, is_hermitian); });
}

}  // namespace clsolve::detail
