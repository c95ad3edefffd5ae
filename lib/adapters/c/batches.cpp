// Batches of sparse systems.

#include "adapters/c/boundary.hpp"
#include "adapters/named/batch.hpp"

struct clsolve_batch {
  clsolve::adapters::for_any_scalar<clsolve::sparse_batch> batch;
};

namespace clsolve::adapters {
namespace {

int status_of(solve_outcome outcome) {
  if (solve_report({outcome}).ok()) return CLSOLVE_SUCCESS;
  return outcome == solve_outcome::ill_conditioned ? CLSOLVE_ILL_CONDITIONED
                                                   : CLSOLVE_NUMERICAL_FAILURE;
}

/// Writes what `solve(batch)` finds of each member, and throws the worst one's fault.
template <class Solve>
int solved_members(const clsolve_batch* handle, int* statuses, double* errors, const Solve& solve) {
  return guarded([&] {
    const sparse_batch_report report = std::visit(solve, non_null(handle, "the batch")->batch);
    for (std::int64_t k = 0; k < report.count(); ++k) {
      if (statuses != nullptr) statuses[k] = status_of(report.outcome(k));
      if (errors != nullptr)
        errors[k] = report.forward_error(k).value_or(std::numeric_limits<double>::quiet_NaN());
    }
    if (!report.ok())
      throw error(detail::code_for(report.outcome(report.worst_member())), report.message());
  });
}

}  // namespace
}  // namespace clsolve::adapters

using namespace clsolve;
using namespace clsolve::adapters;

int clsolve_batch_create(const clsolve_context* context, const char* name,
                         const clsolve_matrix* typical, const clsolve_options* options,
                         clsolve_batch** batch) {
  const auto make = [&](const auto& a) {
    if (!typical->has_given_order)
      refuse(
          "a batch's typical member must be in CSR, with sorted rows, no repeated entries and "
          "CLSOLVE_ALL_ENTRIES, so that the order of each member's values is plain");
    return clsolve_batch{batch_named(non_null(context, "the context")->ctx,
                                     non_null(name, "the name"), a, settings_of(options))};
  };
  return created(batch, [&] { return std::visit(make, non_null(typical, "the matrix")->a); });
}

void clsolve_batch_destroy(clsolve_batch* batch) { delete batch; }

int clsolve_batch_solve(clsolve_batch* batch, int64_t count, int64_t entries, const void* values,
                        int64_t rows, int64_t cols, const void* b, void* x, int* statuses,
                        double* errors) {
  return solved_members(batch, statuses, errors, [&]<class T>(const sparse_batch<T>& typed) {
    if (entries != typed.entries() || rows != typed.size())
      refuse("the members have {} rows and {} values, but the pattern has {} and {}", rows, entries,
             typed.size(), typed.entries());
    return typed.solve(count, static_cast<const T*>(values), static_cast<const T*>(b),
                       static_cast<T*>(x), cols);
  });
}

int clsolve_batch_solve_buffers(clsolve_batch* batch, int layout, size_t count, size_t cols,
                                CLSOLVE_OPERAND(values), CLSOLVE_OPERAND(b), CLSOLVE_OPERAND(x),
                                int* statuses, double* errors) {
  return solved_members(batch, statuses, errors, [&]<class T>(const sparse_batch<T>& typed) {
    if (cols > 0 && count > std::numeric_limits<size_t>::max() / cols)
      refuse("there cannot be {} members with {} columns each", count, cols);
    const auto rows = static_cast<size_t>(typed.size());
    return typed.solve(operand{values, values_offset, values_ld}.matrix<const T>(
                           layout, static_cast<size_t>(typed.entries()), count),
                       operand{b, b_offset, b_ld}.matrix<const T>(layout, rows, count * cols),
                       operand{x, x_offset, x_ld}.matrix<T>(layout, rows, count * cols));
  });
}
