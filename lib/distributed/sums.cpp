#include "distributed/sums.hpp"

#include "blas/reductions.hpp"
#include "core/list.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {
namespace {

template <class Real>
void pool_reals(const executor& exec, const rank_group& ranks, const matrix_ref& sums,
                extent parts) {
  const extent components = is_complex(sums.type) ? 2 : 1;
  list<Real> values = download<Real>(exec, sums);
  auto totals = list<double>::filled(values.count() / parts);
  for (extent k = 0; k < values.count(); ++k)
    totals[k / (parts * components) * components + k % components] +=
        static_cast<double>(std::exchange(values[k], 0));
  totals = ranks.totals(std::move(totals));
  for (extent k = 0; k < totals.count(); ++k)
    values[k / components * parts * components + k % components] = static_cast<Real>(totals[k]);
  upload(exec, values.data(), sums);
}

}  // namespace

void pool_sums(const executor& exec, const rank_group& ranks, const matrix_ref& sums,
               extent parts) {
  if (ranks.is_alone()) return;
  (is_double(sums.type) ? pool_reals<double> : pool_reals<float>)(exec, ranks, sums, parts);
}

std::vector<double> pooled_norms(const rank_group& ranks, std::vector<double> norms) {
  if (ranks.is_alone()) return norms;
  // These are Blue's three sums: of the large squares, the middling ones and the small.
  constexpr element_type type = element_type::float64;
  std::vector<double> squares;
  for (const double norm : norms) {
    const bool is_large = norm > square_limit(type);
    const bool is_small = norm < 1 / square_limit(type);
    for (const double part :
         {is_large ? norm * square_shrink(type) : 0, is_large || is_small ? 0 : norm,
          is_small ? norm / square_shrink(type) : 0})
      squares.push_back(part * part);
  }
  squares = ranks.totals(std::move(squares));
  for (std::size_t k = 0; k < norms.size(); ++k)
    norms[k] = norm_from_squares(&squares[3 * k], 1, type);
  return norms;
}

double nrm2(executor& exec, const rank_group& ranks, const matrix_ref& x) {
  return pooled_norms(ranks, {nrm2(exec, x)})[0];
}

}  // namespace clsolve::detail
