#include "command/solve_result.hpp"

#include "command/console.hpp"
#include "command/json.hpp"

#include <cmath>

namespace clsolve::command {
namespace {

const char* name_of(verdict outcome) {
  if (outcome == verdict::converged) return "converged";
  return outcome == verdict::precision_limit ? "precision_limit" : "failed";
}

json to_json(const solve_result& r, const solve_options& options) {
  return {{"converged", r.outcome == verdict::converged},
          {"outcome", name_of(r.outcome)},
          {"message", r.message},
          {"matrix", options.matrix},
          {"rows", r.rows},
          {"entries", r.entries},
          {"method", options.method},
          {"preconditioner", options.preconditioner},
          {"precision", options.precision},
          {"tolerance", options.tolerance.value_or(0)},
          {"iterations", r.iterations},
          {"relative_residual", r.relative_residual},
          {"backward_error", r.backward_error},
          {"relative_error", r.relative_error},
          {"device", r.device},
          {"shape", r.shape},
          {"seconds",
           {{"read", r.read_seconds}, {"setup", r.setup_seconds}, {"solve", r.solve_seconds}}}};
}

void print_text(const solve_result& r, const solve_options& options) {
  print_field("matrix", "{0}, {1} by {1}, {2} entries", options.matrix, r.rows, r.entries);
  print_field("device", "{} ({} shape)", r.device, r.shape);
  print_field("method", "{}{}, {} precision", options.method,
              options.preconditioner == "none" ? "" : " with " + options.preconditioner,
              options.precision);
  print_field("iterations", "{}", r.iterations);
  if (!std::isnan(r.relative_residual)) {
    print_field("relative residual", "{:.2e} (tolerance {:g})", r.relative_residual,
                options.tolerance.value_or(0));
    print_field("backward error", "{:.2e}", r.backward_error);
  }
  if (!std::isnan(r.relative_error))
    print_field("relative error", "{:.2e} (b was made from a known solution)", r.relative_error);
  print_field("seconds", "read {:.3f}, setup {:.3f}, solve {:.3f}", r.read_seconds, r.setup_seconds,
              r.solve_seconds);
  print_field("result", "{}",
              r.outcome == verdict::precision_limit ? "as accurate as the precision allows"
                                                    : name_of(r.outcome));
}

}  // namespace

void print_result(const solve_result& result, const solve_options& options) {
  if (options.json) {
    print_json(to_json(result, options));
  } else {
    print_text(result, options);
  }
  std::fflush(stdout);
  if (result.outcome != verdict::converged)
    fmt::print(stderr, "clsolve: {}{}\n",
               result.outcome == verdict::failed ? "" : "warning: ", result.message);
}

}  // namespace clsolve::command
