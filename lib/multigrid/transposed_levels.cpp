#include "multigrid/transposed_levels.hpp"

#include <clsolve/csr_matrix.hpp>

#include "blas/vector.hpp"

namespace clsolve::detail {
namespace {

/// Of a rank's own rows of a matrix that has the rows of one level and the columns of another.
packed_matrix transpose_of(executor& exec, const packed_matrix& a, const level& down,
                           const level& across) {
  const element_type type = down.pivots.ref().type;
  const plain_csr all = a.with_values(exec, type);
  csr_ref own = down.unknowns().own_rows(exec, all);
  own.cols = across.rows();
  const owned_csr turned = owned_csr::transpose_of(exec, own, false);
  packed_matrix made(exec, turned.ref(), across.bundles, type, a.is_rounded(type));
  made.take_values(exec, turned.ref(), nullptr, nullptr);
  return made;
}

device_array transposed_inverse(executor& exec, const level& last) {
  const matrix_ref& given = last.inverse.ref();
  device_array made(exec, given.type, given.rows);
  const extent n = last.rows();
  if (!given.empty())
    assign(exec, {given.memory, given.type, n, n, n, 1},
           {made.ref().memory, given.type, n, n, 1, n});
  return made;
}

}  // namespace

std::deque<level> transposed_levels(executor& exec, const std::deque<level>& levels) {
  const passing_workspace temporaries(exec);
  std::deque<level> made;
  for (auto l = levels.begin(); l != levels.end(); ++l) {
    level& t = made.emplace_back(level{.modes = l->modes,
                                       .bundles = l->bundles,
                                       .pivots = kept_copy(exec, l->pivots.ref()),
                                       .matrix = transpose_of(exec, l->matrix, *l, *l),
                                       .inverse = transposed_inverse(exec, *l),
                                       .factors = l->factors ? l->factors->transposed() : nullptr,
                                       .solver = l->solver ? l->solver->transposed() : nullptr,
                                       .more_sweeps = l->more_sweeps,
                                       .is_skew = l->is_skew,
                                       .visits = l->visits,
                                       .is_transposed = true});
    if (const auto coarse = std::next(l); coarse != levels.end()) {
      t.prolongator = transpose_of(exec, l->restriction, *coarse, *l);
      t.restriction = transpose_of(exec, l->prolongator, *l, *coarse);
    }
  }
  return made;
}

}  // namespace clsolve::detail
