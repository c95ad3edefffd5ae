#include "accuracy/certify.hpp"
#include "batch/shared_pivots.hpp"
#include "batch/shared_solver.hpp"
#include "blas/vector.hpp"
#include "core/entries.hpp"
#include "core/fail.hpp"
#include "direct/checked_inverse.hpp"
#include "runtime/transfer.hpp"
#include "runtime/validation.hpp"

namespace clsolve::detail {
namespace {

/// On grids in a volume, fronts are quicker past this many multiply-adds for each entry of the
/// factors, even though they take one member at a time.
constexpr double most_work_of_an_entry = 70;

void check_batch_options(const sparse_batch_options& o) {
  require(o.method >= batch_method::direct && o.method <= batch_method::bicgstab,
          "there is no such method for a batch");
  if (o.method == batch_method::direct)
    require(!o.preconditioner && !o.relative_tolerance && !o.max_iterations,
            "a batch takes a preconditioner, a tolerance or a limit on the iterations only with "
            "the method cg or bicgstab");
  else
    require(o.kind == factorization::lu && o.mirror == mirroring::hermitian,
            "a batch takes a kind of factorization only with the method direct");
  check_options({.relative_tolerance = o.relative_tolerance, .max_iterations = o.max_iterations});
  require(o.relative_tolerance != 0.0 && o.max_iterations != 0,
          "a batch's tolerance and its limit on the iterations must be positive");
}

/// For the checks of the typical member, and for any that is factored alone.
direct_options direct_options_for(const sparse_batch_options& o) {
  return {.kind = o.method == batch_method::cg ? factorization::cholesky : o.kind,
          .mirror = o.mirror,
          .memory_limit = o.memory_limit};
}

shared_settings settings_for(const sparse_batch_options& o, const any_host_matrix& a) {
  constexpr std::array methods{member_method::factors, member_method::cg, member_method::bicgstab};
  return {.method = methods.at(static_cast<std::size_t>(o.method)),
          .mirror = mirror_of_factors(a, direct_options_for(o).kind, o.mirror),
          .is_hermitian = o.mirror == mirroring::hermitian,
          .must_be_definite = o.kind == factorization::cholesky,
          .tolerance = o.relative_tolerance.value_or(default_tolerance(type_of(a))),
          .max_iterations = o.max_iterations.value_or(default_iteration_limit)};
}

sparse_batch_report report_of(const list<member_result>& results) {
  std::vector<member_verdict> verdicts(results.size());
  std::vector<member_effort> efforts(results.size());
  std::ranges::transform(results, verdicts.begin(), &member_result::verdict);
  std::ranges::transform(results, efforts.begin(), &member_result::effort);
  return {std::move(verdicts), std::move(efforts)};
}

}  // namespace

/// Solves the members together, and then by themselves those that need it.
class batch_solver {
 public:
  batch_solver(executor& exec, whole_matrix typical, const sparse_batch_options& options)
      : exec_(exec.shared_from_this()),
        typical_(std::move(typical)),
        of_one_(direct_options_for(options)),
        bytes_(options.memory_limit.value_or(static_cast<extent>(exec.device().memory()) / 2)),
        iterates_(options.method != batch_method::direct) {
    check_analysis(exec, typical_, of_one_);
    require(size() > 0 && entries() > 0, "the members of a batch must have some entries");
    plan(options);
  }

  executor& exec() const { return *exec_; }
  element_type type() const { return type_of(typical_.matrix); }
  extent size() const { return order_of(typical_.matrix); }
  extent entries() const { return typical_.given_entries; }
  /// Those that members from the host may take on the device.
  extent bytes_for_members() const { return std::min(bytes_ / 2, largest_buffer(*exec_)); }

  void solve(const member_columns& all, list<member_result>& results) {
    const extent before = std::ssize(results);
    if (shared_)
      shared_->solve(*exec_, all, results);
    else
      results.resize(to_size(before + all.count()), {{}, {.alone = true}});
    for (extent k = 0; k < all.count(); ++k)
      if (member_result& one = results[before + k]; one.effort.alone)
        one = solved_alone(all.range(k, 1), one);
  }

 private:
  /// The lists and the groups' own memory may each take a quarter of the bytes.
  void plan(const sparse_batch_options& options) {
    const shared_settings settings = settings_for(options, typical_.matrix);
    const factor_fill fill = options.preconditioner == batch_preconditioner::jacobi
                                 ? factor_fill::none
                                 : factor_fill::of_matrix;
    std::optional<shared_pivots> pivots =
        !iterates_ ? pivots_for_factors(typical_.matrix, settings.mirror, exec_->profile(),
                                        most_work_of_an_entry)
                   : pivots_for_iteration(typical_.matrix, fill);
    shared_ = shared_solver::planned(*exec_, typical_, std::move(pivots), settings, bytes_ / 4);
    if (shared_) return;
    if (!iterates_)
      (void)factors_of_one();
    else
      fail(error_code::out_of_memory,
           "a member of {} rows and {} entries does not fit in the memory limit of {} bytes",
           size(), entries(), bytes_);
  }

  checked_inverse& factors_of_one() {
    if (!alone_)
      alone_ = checked_inverse::make(analysis_of(*exec_, typical_, of_one_),
                                     pivot_rule_for(of_one_, type()));
    return *alone_;
  }

  /// An iteration's result stands if the factors do not fit.
  member_result solved_alone(const member_columns& member, member_result found) {
    try {
      found.effort.alone = has_room_for_factors_;
      if (has_room_for_factors_) found.verdict = factor_and_solve(member);
    } catch (const error& e) {
      if (!iterates_ || alone_ || e.code() != error_code::out_of_memory) throw;
      has_room_for_factors_ = found.effort.alone = false;
    }
    return found;
  }

  member_verdict factor_and_solve(const member_columns& one) {
    const scratch values(*exec_, type(), entries());
    assign(*exec_, one.values, values.ref());
    checked_inverse& inverse = factors_of_one();
    inverse.refactor(values.ref());
    if (inverse.first_fault().fault == pivot_fault::not_finite)
      return {solve_outcome::not_finite, std::nullopt};
    const direct_summary found = inverse.solve(one.b, one.x);
    return {found.outcome, found.forward_error};
  }

  std::shared_ptr<executor> exec_;
  whole_matrix typical_;
  direct_options of_one_;
  extent bytes_;
  bool iterates_;
  bool has_room_for_factors_ = true;
  std::optional<shared_solver> shared_;
  std::shared_ptr<checked_inverse> alone_;
};

batch_ref make_batch(executor& exec, any_host_matrix typical, const sparse_batch_options& options) {
  check_batch_options(options);
  require(std::visit([](const auto& m) { return !m.is_dense(); }, typical),
          "the typical member must be sparse, since its entries are the batch's pattern");
  return std::make_shared<batch_solver>(
      exec, whole_for(std::move(typical), direct_options_for(options)), options);
}

batch_ref make_batch(executor& exec, const csr_ref& typical, const sparse_batch_options& options) {
  check_batch_options(options);
  return std::make_shared<batch_solver>(exec, whole_for(exec, typical, direct_options_for(options)),
                                        options);
}

extent size_of_members(const batch_ref& batch) { return batch->size(); }
extent entries_of_members(const batch_ref& batch) { return batch->entries(); }

sparse_batch_report solve_members(const batch_ref& batch, const matrix_ref& values,
                                  const matrix_ref& b, const matrix_ref& x) {
  for (const matrix_ref& operand : {values, b, x})
    require_single(operand, "a sparse batch, whose members are columns,");
  require(values.rows == batch->entries(),
          "each member has {} values, but the pattern has {} entries", values.rows,
          batch->entries());
  require(b.rows == batch->size() && x.rows == b.rows,
          "B has {} rows and X has {}, but a member has {}", b.rows, x.rows, batch->size());
  const extent columns = values.cols > 0 ? x.cols / values.cols : 0;
  require(columns * values.cols == x.cols && (b.cols == x.cols || b.cols == columns || x.cols == 0),
          "B has {} columns and X has {}, but X needs as many for each of the {} members, and B "
          "those of all or of one",
          b.cols, x.cols, values.cols);
  check_input(batch->exec(), values, "the values");
  check_input(batch->exec(), b, "the right-hand side");
  check_output(batch->exec(), x, "the solution");
  require_distinct(b, x, "the right-hand side and the solution");
  require_distinct(values, x, "the values and the solution");
  auto results = list<member_result>::filled(columns == 0 ? values.cols : 0);
  if (columns > 0) batch->solve({values, b, x}, results);
  return report_of(results);
}

host_members members_in(const batch_ref& batch, std::size_t values, std::size_t b) {
  const extent count = static_cast<extent>(values) / batch->entries();
  require(to_size(count * batch->entries()) == values,
          "there are {} values, but each member has {}", values, batch->entries());
  require(b == to_size(count * batch->size()) || b == to_size(batch->size()),
          "b has {} elements, but needs {} for each of the {} members, or for all of them", b,
          batch->size(), count);
  return {count, 1, nullptr, nullptr, b == to_size(batch->size()), nullptr};
}

sparse_batch_report solve_members(const batch_ref& batch, const host_members& members) {
  const auto& [count, columns, values, b, shares_b, x] = members;
  require(count >= 0 && columns >= 0 && count <= max_index && columns <= max_index / batch->size(),
          "there cannot be {} members with {} columns each", count, columns);
  if (count == 0 || columns == 0) return report_of(list<member_result>::filled(count));
  require(values != nullptr && b != nullptr && x != nullptr, "an array of the batch is null");
  require(x != b && x != values, "the solution needs an array of its own");
  executor& exec = batch->exec();
  const element_type type = batch->type();
  const extent each = (batch->entries() + 2 * columns * batch->size()) * size_of(type);
  const extent most = batch->bytes_for_members() / each;
  if (most == 0)
    fail(error_code::out_of_memory,
         "a member and its columns take {} bytes, but the memory limit leaves {}", each,
         batch->bytes_for_members());

  list<member_result> results;
  results.reserve(to_size(count));
  for (extent first = 0; first < count; first += most) {
    const extent taken = std::min(most, count - first);
    const auto place = [&](const void* all, extent before) {
      return const_cast<std::byte*>(static_cast<const std::byte*>(all)) + before * size_of(type);
    };
    const extent unknowns = columns * batch->size();
    void* const own_x = place(x, first * unknowns);
    const auto own_values = device_array::borrowing(exec, type, taken * batch->entries(),
                                                    place(values, first * batch->entries()));
    const auto own_b = device_array::borrowing(exec, type, (shares_b ? 1 : taken) * unknowns,
                                               place(b, shares_b ? 0 : first * unknowns));
    const device_array found = shares_memory(exec, type, own_x)
                                   ? device_array::borrowing(exec, type, taken * unknowns, own_x)
                                   : device_array(exec, type, taken * unknowns);
    const finish_at_end while_they_last(exec);
    const auto in_columns = [&](const device_array& array, extent rows) {
      return matrix_ref{array.ref().memory, type, rows, array.ref().rows / rows, 1, rows};
    };
    batch->solve({in_columns(own_values, batch->entries()), in_columns(own_b, batch->size()),
                  in_columns(found, batch->size())},
                 results);
    download(exec, found.ref(), own_x);
  }
  return report_of(results);
}

}  // namespace clsolve::detail
