#include "solver/ladder.hpp"

#include <fmt/format.h>

namespace clsolve {

std::string solver_attempt::description() const {
  const bool cholesky = preconditioner() == preconditioner_kind::ic;
  std::string text = std::array{"substitution",
                                "CG",
                                "BiCGStab",
                                "GMRES",
                                cholesky ? "sparse Cholesky" : "sparse LU",
                                "dense Cholesky",
                                "dense LU"}
                         .at(static_cast<std::size_t>(method()));
  if (preconditioner() == preconditioner_kind::jacobi) text += " with Jacobi";
  if (detail::is_iterative(method()) && preconditioner() >= preconditioner_kind::ilu)
    text += fmt::format(" with {}({})", cholesky ? "IC" : "ILU", fill());
  if (matched()) text += ", matched";
  if (ordering() == ordering::reverse_cuthill_mckee) text += ", in Cuthill-McKee order";
  if (ordering() == ordering::minimum_degree) text += ", in minimum degree order";
  if (summary_.step.large_boost) text += ", with larger boosts";
  return text;
}

}  // namespace clsolve
