#include "blas/reductions.hpp"
#include "core/fail.hpp"
#include "solver/automatic_solver.hpp"
#include "solver/column_solve.hpp"
#include "solver/small_system.hpp"

namespace clsolve::detail {
namespace {

class native_solver final : public automatic_solver {
 public:
  native_solver(const context& ctx, any_host_matrix a, const solver_options& options,
                std::optional<device_matrix> copy)
      : s_(ctx, std::move(a), options, std::move(copy)) {}

  const context& owner() const override { return s_.ctx; }
  const any_host_matrix& matrix() const override { return s_.matrix.host(); }
  const any_host_matrix& pattern() const override { return s_.matrix.pattern(); }

  void refresh(any_values values) override {
    s_.take_new_values(std::move(values), {}, small_.has_solved_last());
  }
  void refresh(const csr_ref& a) override {
    if (!s_.take_new_values(a)) refresh(values_in_pattern(pattern(), read_matrix(exec_, a).first));
  }
  void refresh(const matrix_ref& dense) override {
    require_single(dense, "a solver");
    check_input(exec_, dense, "the matrix");
    const device_matrix packed(exec_, dense);
    s_.take_new_values(values_in_pattern(pattern(), packed.read_dense(exec_)),
                       s_.matrix.is_dense() ? packed.values() : matrix_ref());
  }

  void refresh_values(const matrix_ref& values) override {
    check_input(exec_, values, "the new values");
    const scratch packed(exec_, values.type, values.rows);
    assign(exec_, values, packed.ref());
    csr_ref a = s_.matrix.on_device().csr();
    const bool is_in_order =
        given_order.is_identity() && !s_.matrix.is_dense() && values.rows == a.entries;
    a.values = packed.ref();
    if (is_in_order && s_.take_new_values(a)) return;
    s_.take_new_values(
        given_order.stored(pattern(), download<std::byte>(exec_, packed.ref()).data(), values.rows),
        is_in_order ? packed.ref() : matrix_ref());
  }

  std::vector<solver_report> solve(orientation way, const void* b, extent cols, void* x,
                                   const krylov_options& options) override {
    const extent size = rows() * cols;
    const auto solve_in = [&](const matrix_ref& flat_b, const matrix_ref& flat_x) {
      const auto shaped = [&](const matrix_ref& flat) {
        return matrix_ref{flat.memory, type(), rows(), cols, 1, rows()};
      };
      std::vector<solver_report> reports = solve_each(way, shaped(flat_b), shaped(flat_x), options);
      download(exec_, flat_x, x);
      return reports;
    };
    if (cols == 1) {
      const std::array<scratch, 2> own{{{exec_, type(), size}, {exec_, type(), size}}};
      upload(exec_, b, own[0].ref());
      if (options.use_initial_guess) upload(exec_, x, own[1].ref());
      return solve_in(own[0].ref(), own[1].ref());
    }
    // Many columns are too large to keep in the workspace.
    const finish_at_end while_arrays_last(exec_);
    const device_array given = device_array::borrowing(exec_, type(), size, const_cast<void*>(b));
    const device_array found = options.use_initial_guess || shares_memory(exec_, type(), x)
                                   ? device_array::borrowing(exec_, type(), size, x)
                                   : device_array(exec_, type(), size);
    return solve_in(given.ref(), found.ref());
  }

  std::vector<solver_report> solve(orientation way, const matrix_ref& b, const matrix_ref& x,
                                   const krylov_options& options) override {
    check_input(exec_, b, "the right-hand side");
    check_output(exec_, x, "the solution");
    std::vector<solver_report> reports = solve_each(way, b, x, options);
    s_.ctx.finish();
    return reports;
  }

 private:
  extent rows() const { return s_.matrix.facts().size; }
  element_type type() const { return s_.matrix.type(); }

  void require_finite(const matrix_ref& columns, std::string_view name) {
    const list<column_size> sizes = measure_columns(exec_, columns);
    for (extent j = 0; j < columns.cols; ++j) {
      if (std::isfinite(sizes[j].norm)) continue;
      const scratch packed(exec_, type(), rows());
      assign(exec_, col_range(columns, j, 1), packed.ref());
      require_finite_column(download_moduli(exec_, packed.ref()), name,
                            columns.cols > 1 ? std::optional(j) : std::nullopt,
                            s_.options.numbering);
      fail(error_code::invalid_argument, "{} is so large that its norm overflows", name);
    }
  }

  std::vector<solver_report> solve_each(orientation way, matrix_ref b, matrix_ref x,
                                        const krylov_options& options) {
    if (b.empty()) return {to_size(b.cols), {{.forward_error = 0}, {}, std::nullopt}};
    if (options.use_initial_guess) require_finite(x, "the initial guess");
    s_.matrix.restore_device_values();
    if (way.conjugated) {
      b = b.conjugate();
      x = x.conjugate();
    }
    if (b.cols == 1 && !way.transposed)
      if (std::optional<solver_report> report = small_.solve(s_, b, x, options))
        return {std::move(*report)};
    small_.note_other_solve();
    s_.finish_inspection();
    require_finite(b, "the right-hand side");
    std::vector<solver_report> reports;
    while (std::ssize(reports) < b.cols) {
      const extent j = std::ssize(reports);
      if (j > 0 && reports.back().outcome() == solve_outcome::cancelled) {
        if (!options.use_initial_guess) set_zero(exec_, col_range(x, j, b.cols - j));
        reports.resize(to_size(b.cols), cancelled_report());
      } else if (!solve_block(way.transposed, b, x, options, reports)) {
        const extent next = std::ssize(reports);
        reports.push_back(solve_one(way.transposed, col_range(b, next, 1), col_range(x, next, 1),
                                    options, {next, b.cols - next - 1}));
      }
    }
    return reports;
  }

  /// Complete factors that are at hand take several of the columns after those that have `reports`
  /// together. Returns false if the next column is left for `solve_one`.
  bool solve_block(bool transposed, const matrix_ref& b, const matrix_ref& x,
                   const krylov_options& options, std::vector<solver_report>& reports) {
    if (!s_.current || !s_.current->is_up_to_date() || is_iterative(s_.current->step.method) ||
        s_.matrix.is_singular() || s_.current->is_worn_out_by(b.cols - std::ssize(reports)))
      return false;
    active_step& step = *s_.current;
    constexpr extent vectors_of_a_column = 8;
    const extent first = std::ssize(reports);
    const extent room = s_.matrix.memory_limit() / 2 - step.inverse->of_system()->bytes();
    const extent width = std::clamp<extent>(room / (vectors_of_a_column * rows() * size_of(type())),
                                            1, std::min(b.cols - first, widest_block));
    const double start = exec_.working_seconds();
    // A column that is not solved here still needs its b and its guess.
    const bool is_apart = b.memory == x.memory || options.use_initial_guess;
    const scratch apart(exec_, type(), rows(), is_apart ? width : 0);
    const matrix_ref found = is_apart ? apart.ref() : col_range(x, first, width);
    const list<solve_summary> block = certified_solve(
        s_.system_for(step, transposed, options.restart), {col_range(b, first, width)}, {found},
        {.goal = s_.goal_for(options, type()), .max_iterations = 0}, step.findings(transposed));
    attempt_summary record = step.record("it solved the last system");
    record.seconds = (exec_.working_seconds() - start) / static_cast<double>(width);
    const std::optional<double> condition = step.inverse->of_system()->notes().reciprocal_condition;

    extent done = 0;
    for (; done < width && solve_report(block[done]).ok(); ++done) {
      const solve_progress now(0, 1, {.column = first + done, .stage = solve_stage::setting_up});
      if (now.column() > 0 && options.progress && !options.progress(now)) {
        reports.push_back(cancelled_report());
        if (!options.use_initial_guess) set_zero(exec_, col_range(found, done++, 1));
        break;
      }
      reports.push_back(s_.report_of(block[done], {solver_attempt(record)}, condition, options));
    }
    if (is_apart && done > 0) assign(exec_, col_range(found, 0, done), col_range(x, first, done));
    s_.solves += done;
    step.solves += static_cast<double>(done);
    return done == width || (std::ssize(reports) > first && !reports.back().ok());
  }

  solver_report solve_one(bool transposed, const matrix_ref& b, const matrix_ref& x,
                          const krylov_options& options, column_place place) {
    const scratch own_b(exec_, type(), rows());
    const scratch own_x(exec_, type(), rows());
    assign(exec_, b, own_b.ref());
    if (options.use_initial_guess) assign(exec_, x, own_x.ref());
    column_job job{{own_b.ref()}, {own_x.ref()}, options, s_.goal_for(options, type()),
                   place,         transposed};
    if (const null_space* null = s_.matrix.null_vectors();
        null != nullptr && (!transposed || null->is_two_sided())) {
      std::vector<std::byte> on_host = download<std::byte>(exec_, own_b.ref());
      job.unreachable =
          s_.bring_into_range(type(), on_host.data(), job.goal.overall(nrm2(exec_, own_b.ref())));
      upload(exec_, on_host.data(), own_b.ref());
      if (options.use_initial_guess)
        null->onto_complement()->apply(exec_, own_x.ref(), own_x.ref());
    }
    const std::optional<solver_report> report = solve_column(s_, job);
    if (!report) return solve_one(transposed, b, x, options, place);
    assign(exec_, own_x.ref(), x);
    return *report;
  }

  solver_state s_;
  small_system small_;
  executor& exec_ = s_.ctx.executor();
};

}  // namespace

std::shared_ptr<automatic_solver> make_native_solver(const context& ctx, any_host_matrix a,
                                                     const solver_options& options,
                                                     std::optional<device_matrix> copy) {
  return std::make_shared<native_solver>(ctx, std::move(a), options, std::move(copy));
}

}  // namespace clsolve::detail
