#include "solver/registry.hpp"

#include <fmt/format.h>

namespace clsolve {

std::string solver_attempt::description() const {
  const detail::preconditioner_entry& factors = detail::preconditioner_of(summary_.step);
  std::string text(detail::entry_of(method()).title);
  if (factors.kind != preconditioner_kind::none)
    text += fmt::format(" {}{}", factors.is_complete ? "" : "with ", factors.title);
  if (factors.takes_fill()) text += fmt::format("({})", fill());
  if (matched()) text += ", matched";
  if (ordering() == ordering::reverse_cuthill_mckee) text += ", in Cuthill-McKee order";
  if (ordering() == ordering::minimum_degree) text += ", in minimum degree order";
  if (ordering() == ordering::multicolour) text += ", in multicolour order";
  if (ordering() == ordering::nested_dissection) text += ", in nested dissection order";
  return text;
}

}  // namespace clsolve
