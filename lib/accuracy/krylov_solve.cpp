#include <clsolve/detail/distributed.hpp>

#include "accuracy/certify.hpp"
#include "accuracy/null_space.hpp"
#include "core/fail.hpp"
#include "distributed/sums.hpp"
#include "runtime/validation.hpp"
#include "sparse/read_matrix.hpp"

namespace clsolve::detail {
namespace {

/// The triangle of GMRES's least-squares problem then takes up to 800 MB.
constexpr extent longest_restart = 10000;

void check_problem(const executor& exec, const operator_ref& a, const operator_ref& m,
                   const matrix_ref& b, const matrix_ref& x, const krylov_options& options) {
  require(a->rows() == a->cols(), "the matrix is {} by {}, but a solve needs a square one",
          a->rows(), a->cols());
  require(m->rows() == a->rows() && m->cols() == a->rows(),
          "the matrix is {0} by {0}, but the preconditioner is {1} by {2}", a->rows(), m->rows(),
          m->cols());
  for (const operator_ref& op : {a, m})
    require(!op->owner() || op->owner().get() == &exec,
            "the factors belong to another context; solve with the one that made them");
  require_size(b, a->rows(), "the right-hand side");
  require_size(x, a->rows(), "the solution");
  check_input(exec, b, "the right-hand side");
  check_output(exec, x, "the solution");
  require_distinct(b, x, "the right-hand side and the solution");
  check_options(options);
}

/// A constant, if every row sums to zero, as those of a pure Neumann problem do. Waits.
std::optional<null_space> constant_null_space(const linear_system& system, const matrix_ref& shape,
                                              bool hermitian) {
  const scratch sums(system.exec, shape.type, shape.rows);
  const scratch sizes(system.exec, shape.type, shape.rows);
  find_row_sums(system.exec, *system.residuals, sizes.ref(), sums.ref());
  const double epsilon = epsilon_of(shape.type);
  if (!(system.measure(sums.ref(), sizes.ref())[0].largest() <= null_row_sum * epsilon))
    return std::nullopt;
  const rank_group ranks = system.ranks();
  const auto rows = static_cast<double>(ranks.total(shape.rows));
  const scratch mean(system.exec, shape.type, shape.rows);
  null_space constant = null_space::of_columns(
      system, shape.type,
      host_matrix<double>::dense(shape.rows, 1, list<double>::filled(shape.rows, 1)), hermitian);
  constant.onto_complement()->apply(system.exec, sums.ref(), mean.ref());
  axpby(system.exec, 1, sums.ref(), -1, mean.ref());
  if (nrm2(system.exec, ranks, mean.ref()) >
      rounding_of_all_rows(epsilon, rows) * nrm2(system.exec, ranks, sizes.ref()))
    return std::nullopt;
  return constant;
}

/// The constants on parts of a sparse matrix, if there are more than are `known`. Waits.
std::optional<null_space> null_space_of_parts(const linear_system& system, element_type type,
                                              bool hermitian, extent known) {
  const stored_entries entries = system.a->stored();
  const auto* sparse = std::get_if<bsr_ref>(&entries);
  if (sparse == nullptr || sparse->size > 1 || sparse->blocks.entries >= max_index ||
      !system.ranks().is_alone())
    return std::nullopt;
  null_vectors parts =
      floating_parts(read_matrix(system.exec, sparse->blocks).first, hermitian, true);
  if (parts.orthonormal.rows() <= known) return std::nullopt;
  return null_space(system.exec, type, std::move(parts));
}

certify_terms terms_for(const krylov_options& options, element_type type) {
  certify_terms terms{accuracy_goal::of(options, type), options.use_initial_guess,
                      options.max_iterations.value_or(default_iteration_limit)};
  if (options.progress)
    terms.keep_going = [&](const solve_news& now) {
      const solve_stage stage = now.is_probe ? solve_stage::checking : solve_stage::iterating;
      return options.progress({now.iterations, now.relative_residual, {.stage = stage}});
    };
  return terms;
}

}  // namespace

void check_options(const krylov_options& options) {
  require(options.relative_tolerance.value_or(0) >= 0 && options.absolute_tolerance >= 0,
          "a tolerance cannot be negative or NaN");
  require(options.max_iterations.value_or(0) >= 0, "the iteration limit cannot be negative");
  require(options.restart >= 1 && options.restart <= longest_restart,
          "the restart length is {}; it must be from 1 to {}", options.restart, longest_restart);
}

solve_report krylov_solve(krylov_method method, const context& ctx, const operator_ref& a,
                          const operator_ref& m, const matrix_ref& b, const matrix_ref& x,
                          const krylov_options& options) {
  return krylov_solve_beside(std::nullopt, method, ctx, a, m, b, x, options);
}

solve_report krylov_solve_beside(const std::optional<host_matrix<double>>& null_vectors,
                                 krylov_method method, const context& ctx, const operator_ref& a,
                                 const operator_ref& m, const matrix_ref& b, const matrix_ref& x,
                                 const krylov_options& options) {
  check_problem(ctx.executor(), a, m, b, x, options);
  if (!a->ranks().any(!x.empty())) return solve_report({.forward_error = 0});
  linear_system system{ctx.executor(), a, m, {{method, options.restart, options.flexible}}};
  certify_terms terms = terms_for(options, x.type);
  const auto solve_beside = [&](const std::optional<null_space>& null) {
    if (null) null->keep_clear(system);
    std::optional<probe_findings> probed;
    solve_summary found = certified_solve(system, {b}, {x}, terms, probed).front();
    found.nullity = null ? null->dimension() : 0;
    return found;
  };
  const bool hermitian = method == krylov_method::cg || method == krylov_method::minres;
  if (null_vectors)
    return solve_report(
        solve_beside(null_space::of_columns(system, x.type, *null_vectors, hermitian)));
  solve_summary summary = solve_beside(
      terms.goal.judges_error ? constant_null_space(system, x, hermitian) : std::nullopt);
  // Other null vectors are looked for on the host, so only where they may be all that is in the
  // way.
  const bool is_only_doubted = !solve_report(summary).ok() &&
                               summary.outcome != solve_outcome::cancelled &&
                               summary.relative_residual <= terms.goal.tolerance;
  if (const auto null = is_only_doubted
                            ? null_space_of_parts(system, x.type, hermitian, summary.nullity)
                            : std::nullopt) {
    const extent spent = summary.iterations;
    terms.has_guess = true;
    terms.max_iterations -= spent;
    summary = solve_beside(null);
    summary.iterations += spent;
  }
  return solve_report(summary);
}

}  // namespace clsolve::detail
