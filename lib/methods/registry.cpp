#include "methods/registry.hpp"

#include <clsolve/amg.hpp>
#include <clsolve/block_factors.hpp>

#include "codegen/krylov_families.hpp"
#include "core/fail.hpp"
#include "direct/checked_inverse.hpp"
#include "methods/memory.hpp"
#include "operator/blocked.hpp"
#include "operator/matrices.hpp"
#include "precond/factors.hpp"
#include "sparse/bsr.hpp"
#include "sparse/check_csr.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

operator_ref make_none(executor& exec, const csr_ref& a, const preconditioner_options& /*unused*/) {
  require_square(a);
  return identity_for(exec, a);
}

operator_ref make_diagonal(executor& exec, const csr_ref& a, const preconditioner_options& o) {
  if (o.memory_limit)
    spend(*o.memory_limit, factor_bytes(a.values.type, a.rows, a.rows), "the diagonal");
  return make_jacobi(exec, a);
}

operator_ref make_incomplete_lu(executor& exec, const csr_ref& a, const preconditioner_options& o) {
  return make_ilu(exec, a,
                  {o.fill, o.memory_limit, o.pivot_tolerance, o.pivot_boost,
                   o.single_precision.value_or(false)});
}

operator_ref make_incomplete_cholesky(executor& exec, const csr_ref& a,
                                      const preconditioner_options& o) {
  return make_ic(exec, a,
                 {o.fill, o.memory_limit, o.shift, true, o.single_precision.value_or(false)});
}

template <operator_ref (*Make)(executor&, const csr_ref&, const amg_options&)>
operator_ref make_with_levels(executor& exec, const csr_ref& a, const preconditioner_options& o) {
  return Make(exec, a, multigrid_options(o));
}

/// `Scalar` is the same preconditioner for blocks of 1.
template <block_factorization Kind, auto Scalar>
operator_ref make_of_blocks(executor& exec, const csr_ref& a, const preconditioner_options& o) {
  require_square(a);
  const int size = o.block_size ? *o.block_size : find_block_size(exec, a);
  check_block_size(size, 1, a);
  if (size == 1) return Scalar(exec, a, o);
  return made_from_blocks(exec, a, size, [&](const bsr_ref& blocks) {
    const extent values =
        Kind == block_factorization::jacobi ? a.rows * size : blocks.blocks.values.rows;
    if (o.memory_limit)
      spend(*o.memory_limit, factor_bytes(a.values.type, a.rows, values), "the blocks' factors");
    return make_block_factors(exec, blocks, Kind);
  });
}

/// With no matching, the analysis suits all the values that the pattern may get later.
template <factorization Kind>
operator_ref make_complete(executor& exec, const csr_ref& a, const preconditioner_options& o) {
  require(o.memory_limit.value_or(0) >= 0, "the memory limit cannot be negative");
  const pivot_rule rule = Kind == factorization::cholesky
                              ? pivot_rule{.shift = o.shift}
                              : pivot_rule{o.pivot_tolerance, o.pivot_boost};
  for (const double size : {rule.tolerance, rule.boost, rule.shift})
    require(size >= 0 && std::isfinite(size),
            "a pivot tolerance, boost or shift must be finite and not negative");
  const given_part part = Kind == factorization::lu ? given_part::all : given_part::lower;
  return checked_inverse::make(
      analysis_of(
          exec, whole_of(exec, a, part, true),
          {.kind = Kind, .ordering = o.ordering, .match = false, .memory_limit = o.memory_limit}),
      rule);
}

constexpr preconditioner_cost of_diagonal{
    .set_up = 3, .apply = 0.3, .launches = 1, .root_condition = 0.8};
constexpr preconditioner_cost of_triangles{.set_up = 30, .apply = 1.5, .root_condition = 0.35};
constexpr preconditioner_cost of_levels(double root_condition) {
  return {.set_up = 70, .apply = 4, .launches = 32, .root_condition = root_condition};
}

constexpr std::array preconditioners{
    preconditioner_entry{
        "none", "no preconditioner", preconditioner_kind::none, make_none, {.root_condition = 1.5}},
    preconditioner_entry{.name = "jacobi",
                         .title = "Jacobi",
                         .kind = preconditioner_kind::jacobi,
                         .make = make_diagonal,
                         .cost = of_diagonal,
                         .takes_matching = true},
    preconditioner_entry{.name = "ilu",
                         .title = "ILU",
                         .kind = preconditioner_kind::ilu,
                         .make = make_incomplete_lu,
                         .cost = of_triangles,
                         .is_factorization = true,
                         .takes_matching = true},
    preconditioner_entry{.name = "ic",
                         .title = "IC",
                         .kind = preconditioner_kind::ic,
                         .make = make_incomplete_cholesky,
                         .cost = of_triangles,
                         .is_factorization = true,
                         .needs_hermitian = true},
    preconditioner_entry{.name = "lu",
                         .title = "LU",
                         .kind = preconditioner_kind::ilu,
                         .make = make_complete<factorization::lu>,
                         .is_factorization = true,
                         .is_complete = true,
                         .takes_matching = true},
    preconditioner_entry{.name = "cholesky",
                         .title = "Cholesky",
                         .kind = preconditioner_kind::ic,
                         .make = make_complete<factorization::cholesky>,
                         .is_factorization = true,
                         .is_complete = true,
                         .needs_hermitian = true,
                         .complete_kind = factorization::cholesky},
    preconditioner_entry{.name = "ldl",
                         .title = "LDL^T",
                         .kind = preconditioner_kind::ldl,
                         .make = make_complete<factorization::ldl>,
                         .is_factorization = true,
                         .is_complete = true,
                         .needs_hermitian = true,
                         .takes_matching = true,
                         .complete_kind = factorization::ldl},
    preconditioner_entry{.name = "amg",
                         .title = "AMG",
                         .kind = preconditioner_kind::amg,
                         .make = make_with_levels<make_amg>,
                         .cost = of_levels(1.5),
                         .has_levels = true,
                         .has_nodes = true},
    preconditioner_entry{.name = "schur",
                         .title = "AMG and a Schur complement",
                         .kind = preconditioner_kind::schur,
                         .make = make_with_levels<make_schur>,
                         .cost = of_levels(5),
                         .has_levels = true,
                         .has_nodes = true},
    preconditioner_entry{.name = "block-jacobi",
                         .title = "block Jacobi",
                         .kind = preconditioner_kind::block_jacobi,
                         .make = make_of_blocks<block_factorization::jacobi, make_diagonal>,
                         .cost = of_diagonal,
                         .has_nodes = true},
    preconditioner_entry{.name = "block-ilu",
                         .title = "block ILU0",
                         .kind = preconditioner_kind::block_ilu,
                         .make = make_of_blocks<block_factorization::ilu, make_incomplete_lu>,
                         .cost = of_triangles,
                         .has_nodes = true},
    preconditioner_entry{.name = "block-ic",
                         .title = "block IC0",
                         .kind = preconditioner_kind::block_ic,
                         .make = make_of_blocks<block_factorization::ic, make_incomplete_cholesky>,
                         .cost = of_triangles,
                         .needs_hermitian = true,
                         .has_nodes = true}};

extent short_recurrence(extent /*restart*/) { return 8; }
extent lanczos_recurrence(extent /*restart*/) { return 10; }
/// The solver's GMRES is the flexible one.
extent two_bases(extent restart) { return 2 * restart + 4; }

/// GMRES may have to refine what complete factors give.
extent one_basis(extent /*restart*/) { return krylov_options().restart + 4; }

using enum method_form;
constexpr std::array methods{
    method_entry{"triangular",
                 "substitution",
                 solver_method::triangular,
                 substitution,
                 {},
                 nullptr,
                 one_basis},
    method_entry{"cg", "CG", solver_method::cg, iterative, krylov_method::cg, &families::cg,
                 short_recurrence, 1, true},
    method_entry{"bicgstab", "BiCGStab", solver_method::bicgstab, iterative,
                 krylov_method::bicgstab, &families::bicgstab, short_recurrence, 2},
    method_entry{"gmres", "GMRES", solver_method::gmres, iterative, krylov_method::gmres,
                 &families::gmres, two_bases},
    method_entry{"direct", "sparse", solver_method::direct, sparse_direct, {}, nullptr, one_basis},
    method_entry{"cholesky",
                 "dense Cholesky",
                 solver_method::cholesky,
                 dense,
                 {},
                 nullptr,
                 one_basis,
                 1,
                 true},
    method_entry{"lu", "dense LU", solver_method::lu, dense, {}, nullptr, one_basis},
    method_entry{"minres", "MINRES", solver_method::minres, iterative, krylov_method::minres,
                 &families::minres, lanczos_recurrence, 1, true}};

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
    return e.kind == kind && (e.is_complete == complete || kind == preconditioner_kind::ldl);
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

std::string solver_attempt::description() const {
  const detail::preconditioner_entry& factors = detail::preconditioner_of(summary_.step);
  std::string text(detail::entry_of(method()).title);
  if (factors.kind != preconditioner_kind::none)
    text += fmt::format(" {}{}", factors.is_complete ? "" : "with ", factors.title);
  if (factors.takes_fill()) text += fmt::format("({})", fill());
  if (matched()) text += ", matched";
  if (summary_.step.in_single) text += ", in single precision";
  if (ordering() == ordering::reverse_cuthill_mckee) text += ", in Cuthill-McKee order";
  if (ordering() == ordering::minimum_degree) text += ", in minimum degree order";
  if (ordering() == ordering::multicolour) text += ", in multicolour order";
  if (ordering() == ordering::nested_dissection) text += ", in nested dissection order";
  return text;
}

std::vector<method_description> list_methods() {
  std::vector<method_description> list;
  for (const detail::method_entry& e : detail::all_methods())
    list.emplace_back(e.name, e.title, e.method, detail::is_iterative(e.method),
                      detail::is_dense(e.method), e.needs_hermitian);
  return list;
}

preconditioner_description find_preconditioner(std::string_view name) {
  const detail::preconditioner_entry& e = detail::preconditioner_named(name);
  return {e.name, e.title, e.kind, e.is_complete, e.takes_fill(), e.needs_hermitian};
}

std::vector<preconditioner_description> list_preconditioners() {
  std::vector<preconditioner_description> list;
  for (const detail::preconditioner_entry& e : detail::all_preconditioners())
    list.push_back(find_preconditioner(e.name));
  return list;
}

}  // namespace clsolve
