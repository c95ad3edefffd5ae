#include "solver/registry.hpp"

#include "core/fail.hpp"
#include "operator/matrices.hpp"
#include "precond/factors.hpp"
#include "solver/memory.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

operator_ref make_none(executor& exec, const csr_ref& a, const preconditioner_options& /*unused*/) {
  require(a.rows == a.cols, "the matrix is {} by {}, but it must be square", a.rows, a.cols);
  return identity_operator(exec, a.rows);
}

operator_ref make_diagonal(executor& exec, const csr_ref& a, const preconditioner_options& o) {
  if (o.memory_limit)
    spend(*o.memory_limit, factor_bytes(a.values.type, a.rows, a.rows), "the diagonal");
  return make_jacobi(exec, a);
}

template <bool Complete>
operator_ref make_lu(executor& exec, const csr_ref& a, const preconditioner_options& o) {
  return make_ilu(
      exec, a,
      {Complete ? complete_fill : o.fill, o.memory_limit, o.pivot_tolerance, o.pivot_boost});
}

template <bool Complete>
operator_ref make_cholesky(executor& exec, const csr_ref& a, const preconditioner_options& o) {
  return make_ic(exec, a, {Complete ? complete_fill : o.fill, o.memory_limit, o.shift, !Complete});
}

constexpr std::array preconditioners{
    preconditioner_entry{"none", "", preconditioner_kind::none, make_none},
    preconditioner_entry{.name = "jacobi",
                         .title = "Jacobi",
                         .kind = preconditioner_kind::jacobi,
                         .make = make_diagonal,
                         .takes_matching = true},
    preconditioner_entry{.name = "ilu",
                         .title = "ILU",
                         .kind = preconditioner_kind::ilu,
                         .make = make_lu<false>,
                         .is_factorization = true,
                         .takes_matching = true},
    preconditioner_entry{.name = "ic",
                         .title = "IC",
                         .kind = preconditioner_kind::ic,
                         .make = make_cholesky<false>,
                         .is_factorization = true,
                         .needs_hermitian = true},
    preconditioner_entry{.name = "lu",
                         .title = "LU",
                         .kind = preconditioner_kind::ilu,
                         .make = make_lu<true>,
                         .is_factorization = true,
                         .is_complete = true,
                         .takes_matching = true},
    preconditioner_entry{.name = "cholesky",
                         .title = "Cholesky",
                         .kind = preconditioner_kind::ic,
                         .make = make_cholesky<true>,
                         .is_factorization = true,
                         .is_complete = true,
                         .needs_hermitian = true}};

extent short_recurrence(extent /*restart*/) { return 8; }
/// The solver's GMRES is the flexible one.
extent two_bases(extent restart) { return 2 * restart + 4; }

constexpr method_entry iterative_method(const char* name, std::string_view title,
                                        solver_method method, krylov_method iteration,
                                        extent (*vectors)(extent), bool hermitian = false) {
  return {name, title, method, method_form::iterative, iteration, vectors, hermitian};
}

constexpr method_entry factoring_method(const char* name, std::string_view title,
                                        solver_method method, method_form form,
                                        bool hermitian = false) {
  return {name, title, method, form, krylov_method::gmres, two_bases, hermitian};
}

constexpr std::array methods{
    factoring_method("triangular", "substitution", solver_method::triangular,
                     method_form::substitution),
    iterative_method("cg", "CG", solver_method::cg, krylov_method::cg, short_recurrence, true),
    iterative_method("bicgstab", "BiCGStab", solver_method::bicgstab, krylov_method::bicgstab,
                     short_recurrence),
    iterative_method("gmres", "GMRES", solver_method::gmres, krylov_method::gmres, two_bases),
    factoring_method("direct", "sparse", solver_method::direct, method_form::sparse_direct),
    factoring_method("cholesky", "dense Cholesky", solver_method::cholesky, method_form::dense,
                     true),
    factoring_method("lu", "dense LU", solver_method::lu, method_form::dense)};

}  // namespace

std::span<const method_entry> all_methods() { return methods; }
std::span<const preconditioner_entry> all_preconditioners() { return preconditioners; }

const method_entry& entry_of(solver_method method) {
  const auto* found = std::ranges::find(methods, method, &method_entry::method);
  require(found != methods.end(), "there is no such method");
  return *found;
}

const preconditioner_entry& entry_of(preconditioner_kind kind, bool complete) {
  const auto* found = std::ranges::find_if(preconditioners, [&](const preconditioner_entry& e) {
    return e.kind == kind && e.is_complete == complete;
  });
  require(found != preconditioners.end(), "there is no such preconditioner");
  return *found;
}

const preconditioner_entry& preconditioner_named(std::string_view name) {
  std::string names;
  for (const preconditioner_entry& entry : preconditioners) {
    if (entry.name == name) return entry;
    names += fmt::format(" {}", entry.name);
  }
  fail(error_code::invalid_argument, "there is no preconditioner '{}'; the names are:{}", name,
       names);
}

}  // namespace clsolve::detail

namespace clsolve {

std::vector<method_description> list_methods() {
  std::vector<method_description> list;
  for (const detail::method_entry& e : detail::all_methods())
    list.emplace_back(e.name, e.method, detail::is_iterative(e.method), detail::is_dense(e.method),
                      e.needs_hermitian);
  return list;
}

std::vector<preconditioner_description> list_preconditioners() {
  std::vector<preconditioner_description> list;
  for (const detail::preconditioner_entry& e : detail::all_preconditioners())
    list.emplace_back(e.name, e.kind, e.is_complete, e.takes_fill(), e.needs_hermitian);
  return list;
}

}  // namespace clsolve
