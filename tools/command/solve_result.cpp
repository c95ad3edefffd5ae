#include "command/solve_result.hpp"

#include "command/console.hpp"
#include "command/json.hpp"
#include "problems/timings.hpp"

#include <cmath>

namespace clsolve::command {
namespace {

const char* outcome_name(verdict outcome) {
  if (outcome == verdict::converged) return "converged";
  return outcome == verdict::precision_limit ? "precision_limit" : "failed";
}

json to_json(const column_result& r) {
  return {{"converged", r.outcome == verdict::converged},
          {"outcome", outcome_name(r.outcome)},
          {"message", r.message},
          {"iterations", r.iterations},
          {"relative_residual", r.relative_residual},
          {"backward_error", r.backward_error}};
}

json attempts_of(const method_notes& notes) {
  json list = json::array();
  for (std::size_t j = 0; j < notes.columns.size(); ++j)
    for (const solver_attempt& a : notes.columns[j].attempts)
      list.push_back({{"column", j + 1},
                      {"description", a.description()},
                      {"reason", a.reason()},
                      {"iterations", a.iterations()},
                      {"seconds", a.seconds()}});
  return list;
}

json to_json(const solve_result& r, const solve_options& options) {
  json columns = json::array();
  for (const column_result& column : r.columns) columns.push_back(to_json(column));
  json all = to_json(r.worst);
  all.update({{"warnings", r.warnings},
              {"matrix", options.matrix},
              {"rows", r.rows},
              {"entries", r.entries},
              {"method", r.notes.method},
              {"preconditioner", r.notes.preconditioner},
              {"attempts", attempts_of(r.notes)},
              {"precision", options.precision},
              {"tolerance", options.tolerance.value_or(0)},
              {"columns", columns},
              {"relative_error", r.relative_error},
              {"reciprocal_condition", r.notes.reciprocal_condition.value_or(unknown)},
              {"shift", r.notes.shift.value_or(unknown)},
              {"fallback", r.notes.fallback.empty() ? json() : json(r.notes.fallback)},
              {"device", r.device},
              {"shape", r.shape},
              {"seconds",
               {{"read", r.read_seconds},
                {"setup", r.notes.setup_seconds},
                {"solve", r.notes.solve_seconds}}}});
  if (options.timings) all["timings"] = problems::timings_json(r.timings);
  return all;
}

void print_text(const solve_result& r, const solve_options& options) {
  print_field("matrix", "{0}, {1} by {1}, {2} entries", options.matrix, r.rows, r.entries);
  print_field("device", "{} ({} shape)", r.device, r.shape);
  print_field("method", "{}, {} precision", method_name(r.notes), options.precision);
  for (const solver_attempt& a : r.notes.columns.front().attempts)
    print_field(a.reason().empty() ? "solved by" : "tried", "{}{}", a.description(),
                a.reason().empty() ? "" : ": " + a.reason());
  if (r.notes.shift > 0.0) print_field("diagonal shift", "{:g}", r.notes.shift.value_or(0));
  if (!r.notes.fallback.empty())
    print_field("factored in", "{}",
                r.notes.fallback == "none" ? "single" : "double (" + r.notes.fallback + ")");
  for (std::size_t j = 0; j < r.columns.size() && r.columns.size() > 1; ++j)
    print_field(fmt::format("column {}", j + 1), "{}, iterations {}, relative residual {:.2e}",
                outcome_name(r.columns[j].outcome), r.columns[j].iterations,
                r.columns[j].relative_residual);
  print_field("iterations", "{}", r.worst.iterations);
  if (!std::isnan(r.worst.relative_residual)) {
    print_field("relative residual", "{:.2e} (tolerance {:g})", r.worst.relative_residual,
                options.tolerance.value_or(0));
    print_field("backward error", "{:.2e}", r.worst.backward_error);
  }
  if (!std::isnan(r.relative_error))
    print_field("relative error", "{:.2e} (b was made from a known solution)", r.relative_error);
  if (const auto estimate = r.notes.reciprocal_condition)
    print_field("1 / condition", "{:.2e} (estimated, 1-norm)", *estimate);
  print_field("seconds", "read {:.3f}, setup {:.3f}, solve {:.3f}", r.read_seconds,
              r.notes.setup_seconds, r.notes.solve_seconds);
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
    worst.backward_error = worse(worst.backward_error, c.backward_error);
  }
  return worst;
}

}  // namespace

std::string method_name(const method_notes& notes) {
  return notes.method + (notes.preconditioner == "none" ? "" : " with " + notes.preconditioner);
}

void judge(solve_result& result, const solve_options& options) {
  const double epsilon = options.precision == "double"
                             ? std::numeric_limits<double>::epsilon()
                             : double{std::numeric_limits<float>::epsilon()};
  for (std::size_t j = 0; j < result.columns.size(); ++j) {
    column_result& c = result.columns[j];
    const column_notes& notes = result.notes.columns[j];
    c.iterations = notes.iterations;
    c.message = notes.failure;
    if (!c.message.empty()) continue;
    // In single precision the solver saw a rounded system, and this residual is of the one read.
    c.outcome =
        c.relative_residual <= options.tolerance ? verdict::converged : verdict::precision_limit;
  }
  result.worst = worst_of(result.columns);
  const double residual = result.worst.relative_residual;
  if (result.worst.outcome == verdict::failed) return;
  if (result.worst.outcome == verdict::precision_limit)
    result.warnings.push_back(fmt::format(
        "the relative residual of {:.2e} misses the tolerance, but {} precision allows no better",
        residual, options.precision));

  const double estimate = result.notes.reciprocal_condition.value_or(1);
  if (estimate < epsilon / 2) {
    result.warnings.push_back(
        fmt::format("the matrix is singular to working precision (1 / condition is about {:.1e}), "
                    "so the solution may have no correct digit",
                    estimate));
  } else if (result.relative_error > std::max(0.1, 100 * residual)) {
    result.warnings.emplace_back(
        "the residual is small but the error is not: the matrix is "
        "singular or badly conditioned");
  }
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
  if (result.worst.outcome == verdict::failed)
    fmt::print(stderr, "clsolve: {}\n", result.worst.message);
}

}  // namespace clsolve::command
