#include "command/solve_result.hpp"

#include "command/console.hpp"
#include "command/json.hpp"
#include "problems/timings.hpp"

#include <cmath>

namespace clsolve::command {
namespace {

const char* outcome_name(verdict outcome) {
  return std::array{"converged", "precision_limit", "ill_conditioned", "failed"}.at(
      static_cast<std::size_t>(outcome));
}

json to_json(const column_result& r) {
  return {{"converged", r.outcome == verdict::converged},
          {"outcome", outcome_name(r.outcome)},
          {"message", r.message},
          {"iterations", r.iterations},
          {"relative_residual", r.relative_residual},
          {"residual_norm", r.residual_norm},
          {"backward_error", r.backward_error},
          {"forward_error", std::min(r.forward_error, std::numeric_limits<double>::max())},
          {"error_bound", r.error_bound},
          {"inconsistency", r.inconsistency}};
}

json attempts_of(const method_notes& notes) {
  json list = json::array();
  for (std::size_t j = 0; j < notes.columns.size(); ++j)
    for (const solver_attempt& a : notes.columns[j].attempts)
      list.push_back({{"column", j + 1},
                      {"description", a.description()},
                      {"rationale", a.rationale()},
                      {"reason", a.reason()},
                      {"iterations", a.iterations()},
                      {"seconds", a.seconds()}});
  return list;
}

json levels_of(const std::optional<amg_hierarchy>& h) {
  if (!h) return {};
  return {{"rows", h->rows()},
          {"entries", h->entries()},
          {"block_size", h->block_size()},
          {"grid_complexity", h->grid_complexity()},
          {"operator_complexity", h->operator_complexity()},
          {"coarsened", h->ending() == amg_ending::solved_directly}};
}

json to_json(const solve_result& r, const solve_options& options) {
  json columns = json::array();
  for (const column_result& column : r.columns) columns.push_back(to_json(column));
  json all = to_json(r.worst);
  all.update({{"warnings", r.warnings},
              {"matrix", options.matrix},
              {"right_hand_side",
               options.right_hand_side.empty() ? json() : json(options.right_hand_side)},
              {"rows", r.rows},
              {"cols", r.cols},
              {"rank", r.notes.rank ? json(*r.notes.rank) : json()},
              {"nullity", r.notes.nullity},
              {"entries", r.entries},
              {"method", r.notes.method},
              {"preconditioner", r.notes.preconditioner},
              {"attempts", attempts_of(r.notes)},
              {"precision", options.precision},
              {"emulated", r.emulated},
              {"tolerance", options.tolerance()},
              {"columns", columns},
              {"relative_error", r.relative_error},
              {"reciprocal_condition", r.notes.reciprocal_condition.value_or(unknown)},
              {"shift", r.notes.shift.value_or(unknown)},
              {"multigrid", levels_of(r.notes.hierarchy)},
              {"fallback", r.notes.fallback.empty() ? json() : json(r.notes.fallback)},
              {"device", r.device},
              {"shape", r.shape},
              {"seconds",
               {{"read", r.read_seconds},
                {"compile", r.compile_seconds},
                {"setup", r.notes.setup_seconds},
                {"solve", r.notes.solve_seconds}}}});
  if (options.timings) all["timings"] = problems::timings_json(r.timings);
  return all;
}

void print_accuracy(const solve_result& r, double tolerance) {
  const column_result& worst = r.worst;
  if (r.notes.rank) {
    print_field("rank", "{} of {}", *r.notes.rank, std::min(r.rows, r.cols));
  } else {
    print_field("iterations", "{}", worst.iterations);
  }
  if (std::isnan(worst.relative_residual)) return;
  if (r.notes.rank) {
    print_field("residual", "{:.6g} (2-norm)", worst.residual_norm);
    print_field("relative residual", "{:.2e}", worst.relative_residual);
    print_field("backward error", "{:.2e} (tolerance {:g})", worst.backward_error, tolerance);
  } else {
    print_field("relative residual", "{:.2e} (tolerance {:g})", worst.relative_residual, tolerance);
    print_field("backward error", "{:.2e}", worst.backward_error);
  }
  if (!std::isnan(worst.forward_error))
    print_field("forward error", "{:.{}e} (estimated){}", worst.forward_error,
                std::isnan(worst.error_bound) ? 0 : 1,
                std::isnan(worst.error_bound)
                    ? ""
                    : fmt::format(", and proven to be under {:.1e}", 1.05 * worst.error_bound));
  if (r.notes.nullity > 0)
    print_field("null vectors", "{}{}", r.notes.nullity,
                std::isnan(worst.inconsistency)
                    ? ""
                    : fmt::format(" (b is {:.1e} from consistent)", worst.inconsistency));
}

/// Later columns are left out while they keep to the method of the one before.
void print_attempts(const method_notes& notes) {
  std::string last;
  for (const column_notes& column : notes.columns) {
    if (column.attempts.size() == 1 && column.attempts[0].description() == last) continue;
    for (const solver_attempt& a : column.attempts) {
      last = a.description();
      print_field(a.reason().empty() && column.message.empty() ? "solved by" : "tried", "{}{}",
                  last, a.reason().empty() ? "" : ": " + a.reason());
      print_field("  chosen as", "{}", a.rationale());
    }
  }
}

void print_text(const solve_result& r, const solve_options& options) {
  print_field("matrix", "{}, {} by {}, {} entries", options.matrix, r.rows, r.cols, r.entries);
  print_field("right-hand side", "{}",
              options.right_hand_side.empty() ? "made from a known solution"
                                              : "from " + options.right_hand_side);
  print_field("device", "{} ({} shape)", r.device, r.shape);
  print_field("method", "{}, {} precision{}", method_name(r.notes), options.precision,
              r.emulated ? " from pairs of floats" : "");
  print_attempts(r.notes);
  if (r.notes.hierarchy) print_field("multigrid", "{}", r.notes.hierarchy->message());
  if (r.notes.shift > 0.0) print_field("diagonal shift", "{:g}", r.notes.shift.value_or(0));
  if (!r.notes.fallback.empty())
    print_field("factored in", "{}",
                r.notes.fallback == "none" ? "single" : "double (" + r.notes.fallback + ")");
  for (std::size_t j = 0; j < r.columns.size() && r.columns.size() > 1; ++j)
    print_field(fmt::format("column {}", j + 1), "{}, iterations {}, relative residual {:.2e}",
                outcome_name(r.columns[j].outcome), r.columns[j].iterations,
                r.columns[j].relative_residual);
  print_accuracy(r, options.tolerance());
  if (!std::isnan(r.relative_error))
    print_field("relative error", "{:.2e} (b was made from a known solution)", r.relative_error);
  if (const auto estimate = r.notes.reciprocal_condition)
    print_field("1 / condition", "{:.2e} (estimated, 1-norm)", *estimate);
  print_field("seconds", "read {:.3f}, compile {:.3f}, setup {:.3f}, solve {:.3f}", r.read_seconds,
              r.compile_seconds, r.notes.setup_seconds, r.notes.solve_seconds);
  print_field("result", "{}",
              r.worst.outcome == verdict::precision_limit ? "as accurate as the precision allows"
                                                          : outcome_name(r.worst.outcome));
}

/// Unknown if either is.
double worse(double a, double b) { return std::isnan(b) ? b : std::max(a, b); }

column_result worst_of(const std::vector<column_result>& columns) {
  const auto first = std::ranges::max_element(columns, {}, &column_result::outcome);
  column_result worst = *first;
  const auto same = [&](const column_result& c) { return c.message == first->message; };
  if (!std::ranges::all_of(columns, same))
    worst.message = fmt::format("column {}: {}", first - columns.begin() + 1, worst.message);
  for (const column_result& c : columns) {
    worst.iterations = std::max(worst.iterations, c.iterations);
    worst.relative_residual = worse(worst.relative_residual, c.relative_residual);
    worst.residual_norm = worse(worst.residual_norm, c.residual_norm);
    worst.backward_error = worse(worst.backward_error, c.backward_error);
    worst.forward_error = std::fmax(worst.forward_error, c.forward_error);
    worst.error_bound = worse(worst.error_bound, c.error_bound);
    worst.inconsistency = std::fmax(worst.inconsistency, c.inconsistency);
  }
  return worst;
}

}  // namespace

std::string method_name(const method_notes& notes) {
  return notes.method + (notes.preconditioner == "none" ? "" : " with " + notes.preconditioner);
}

void judge(solve_result& result, const solve_options& options) {
  // A least-squares residual need not be small.
  const std::optional<std::int64_t> rank = result.notes.rank;
  const auto judged = rank ? &column_result::backward_error : &column_result::relative_residual;
  for (std::size_t j = 0; j < result.columns.size(); ++j) {
    column_result& c = result.columns[j];
    const column_notes& notes = result.notes.columns[j];
    c.iterations = notes.iterations;
    c.message = notes.message;
    c.forward_error = notes.forward_error.value_or(unknown);
    c.error_bound = notes.error_bound.value_or(unknown);
    c.inconsistency = notes.inconsistency.value_or(unknown);
    if (notes.outcome == solve_outcome::ill_conditioned) c.outcome = verdict::ill_conditioned;
    if (!c.message.empty()) continue;
    // In single precision the solver saw a rounded system, and this residual is of the one read.
    const bool meets = c.*judged <= options.tolerance() ||
                       c.residual_norm <= options.library.solve.absolute_tolerance;
    c.outcome = meets ? verdict::converged : verdict::precision_limit;
  }
  result.worst = worst_of(result.columns);
  const double residual = result.worst.*judged;
  if (result.worst.outcome == verdict::failed) return;
  if (result.worst.outcome == verdict::precision_limit)
    result.warnings.push_back(
        fmt::format("the {} of {:.2e} misses the tolerance, but {} precision allows no better",
                    rank ? "backward error" : "relative residual", residual, options.precision));

  for (const std::string& name : result.notes.unused_options)
    result.warnings.push_back(
        fmt::format("the method had no use for {}",
                    flag_for(name == "use_initial_guess" ? "initial_guess" : name)));
  if (result.relative_error > 0.1 && result.worst.message.empty())
    result.warnings.emplace_back(
        "x solves the system, but is far from the solution that b was made from: the matrix is so "
        "badly conditioned that the rounding of b decides x");
  if (rank && *rank < std::min(result.rows, result.cols))
    result.warnings.push_back(fmt::format(
        "the matrix has rank {} to working precision, not {}, so x is {} of many solutions", *rank,
        std::min(result.rows, result.cols), result.notes.is_shortest ? "the shortest" : "one"));
}

void print_result(const solve_result& result, const solve_options& options) {
  if (options.json) {
    print_json(to_json(result, options));
  } else {
    print_text(result, options);
    if (options.timings) problems::print_timings(stdout, result.timings);
  }
  std::fflush(stdout);
  for (const std::string& warning : result.warnings)
    fmt::print(stderr, "clsolve: warning: {}\n", warning);
  if (!result.worst.message.empty()) fmt::print(stderr, "clsolve: {}\n", result.worst.message);
}

}  // namespace clsolve::command
