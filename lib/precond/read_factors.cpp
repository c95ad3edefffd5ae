#include "precond/factors.hpp"

namespace clsolve::detail {

template <class T>
host_matrix<T> read_factors(const operator_ref& m) {
  const auto& made = dynamic_cast<const factors&>(*m);
  const executor& exec = *made.owner();
  const list<T> pivots = download<T>(exec, made.pivots());
  // Cholesky's factor is held as a unit triangle and the squares of its diagonal.
  const bool cholesky = made.is_cholesky();
  std::vector<triplet<T>> entries;
  for (const factors::part& p : made.parts()) {
    if (cholesky && p.entries.upper()) continue;
    const pattern stored = p.entries.read_pattern(exec);
    const list<T> values = download<T>(exec, p.entries.values());
    for (std::int32_t row = 0; row < stored.size(); ++row) {
      for (std::int32_t e = stored.offsets[row]; e < stored.offsets[row + 1]; ++e) {
        const std::int32_t column = stored.columns[e];
        const T value = column == row ? T(1) : values[stored.source(e)];
        if (cholesky) {
          entries.push_back({row, column, value * std::sqrt(std::real(pivots[column]))});
        } else if (column != row || p.pivoted) {
          entries.push_back({row, column, column == row ? pivots[row] : value});
        }
      }
    }
  }
  return host_matrix<T>::sparse(made.rows(), made.rows(), entries);
}

template host_matrix<float> read_factors(const operator_ref&);
template host_matrix<double> read_factors(const operator_ref&);
template host_matrix<std::complex<float>> read_factors(const operator_ref&);
template host_matrix<std::complex<double>> read_factors(const operator_ref&);

}  // namespace clsolve::detail
