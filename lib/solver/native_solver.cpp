#include "blas/copy.hpp"
#include "blas/reductions.hpp"
#include "core/fail.hpp"
#include "solver/attempt.hpp"
#include "solver/automatic_solver.hpp"

namespace clsolve::detail {
namespace {

/// Complete factors take this many right-hand sides in one pass.
constexpr extent widest_block = 32;

class native_solver final : public automatic_solver {
 public:
  native_solver(const context& ctx, any_host_matrix a, const solver_options& options)
      : s_(ctx, std::move(a), options) {}

  extent order() const override { return s_.matrix.facts().size; }

  void refresh(any_host_matrix a) override { take_new_values(s_, std::move(a)); }
  void refresh(const csr_ref& a) override { take_new_values(s_, a); }

  void refresh_values(const void* values, extent count) override {
    refresh(given_order.with_values(s_.matrix.pattern(), values, count));
  }
  void refresh_values(const matrix_ref& values) override {
    check_input(exec_, values, "the new values");
    const scratch packed(exec_, values.type, values.rows);
    assign(exec_, values, packed.ref());
    if (given_order.is_identity() && !s_.matrix.is_dense() &&
        values.rows == s_.matrix.on_device().csr().entries) {
      csr_ref a = s_.matrix.on_device().csr();
      a.values = packed.ref();
      return refresh(a);
    }
    refresh_values(download<std::byte>(exec_, packed.ref()).data(), values.rows);
  }

  std::vector<solver_report> solve(const void* b, extent cols, void* x,
                                   const krylov_options& options) override {
    const element_type type = s_.matrix.type();
    make_vectors();
    // One column goes straight into the state's own vectors.
    const device_array many(exec_, type, cols == 1 ? 0 : 2 * order() * cols);
    const auto whole = [&](extent part, const device_array& one) {
      return cols == 1 ? one.ref() : row_range(many.ref(), part * order() * cols, order() * cols);
    };
    const auto shaped = [&](const matrix_ref& flat) {
      matrix_ref columns{flat.memory, type, order(), cols, 1, order()};
      columns.offset = flat.offset;
      return columns;
    };
    upload(exec_, b, whole(0, s_.b));
    if (options.use_initial_guess) upload(exec_, x, whole(1, s_.best));
    std::vector<solver_report> reports =
        solve_each(shaped(whole(0, s_.b)), shaped(whole(1, s_.best)), options);
    download(exec_, whole(1, s_.best), x);
    exec_.save_programs();
    return reports;
  }

  std::vector<solver_report> solve(const matrix_ref& b, const matrix_ref& x,
                                   const krylov_options& options) override {
    check_input(exec_, b, "the right-hand side");
    check_output(exec_, x, "the solution");
    make_vectors();
    std::vector<solver_report> reports = solve_each(b, x, options);
    s_.ctx.finish();
    return reports;
  }

 private:
  void make_vectors() {
    for (device_array* vector : {&s_.b, &s_.best, &s_.x})
      if (vector->ref().rows != order()) *vector = {exec_, s_.matrix.type(), order()};
  }

  void copy_column(const matrix_ref& from, const matrix_ref& to) {
    if (from.memory != to.memory) assign(exec_, from, to);
  }

  void require_finite(const matrix_ref& columns, const device_array& packed,
                      std::string_view name) {
    for (extent j = 0; j < columns.cols; ++j) {
      copy_column(col_range(columns, j, 1), packed.ref());
      if (std::isfinite(nrm2(exec_, packed.ref()))) continue;
      require_finite_column(download_moduli(exec_, packed.ref()), name,
                            columns.cols > 1 ? std::optional(j) : std::nullopt,
                            s_.options.numbering);
      fail(error_code::invalid_argument, "{} is so large that its norm overflows", name);
    }
  }

  /// How many of `left` columns the current step can solve in one pass. That takes five vectors for
  /// each.
  extent block_width(extent left, const krylov_options& options) const {
    if (!s_.current || s_.current->stale || is_iterative(s_.current->step.method) ||
        s_.matrix.null_vectors() != nullptr || options.use_initial_guess)
      return 1;
    const extent room = s_.matrix.memory_limit() / 2 - s_.current->inverse->of_system()->bytes();
    return std::clamp<extent>(room / (5 * order() * size_of(s_.matrix.type())), 1,
                              std::min(left, widest_block));
  }

  std::vector<solver_report> solve_each(const matrix_ref& b, const matrix_ref& x,
                                        const krylov_options& options) {
    if (order() == 0) return {to_size(b.cols), {{.forward_error = 0}, {}, std::nullopt}};
    require_finite(b, s_.b, "the right-hand side");
    if (options.use_initial_guess) require_finite(x, s_.best, "the initial guess");
    s_.matrix.restore_device_values();
    std::vector<solver_report> reports;
    try {
      while (std::ssize(reports) < b.cols) solve_block(b, x, options, reports);
    } catch (...) {
      s_.current.reset();
      throw;
    }
    return reports;
  }

  /// Solves for one column or more after those that have `reports`.
  void solve_block(const matrix_ref& b, const matrix_ref& x, const krylov_options& options,
                   std::vector<solver_report>& reports) {
    const extent first = std::ssize(reports);
    if (first > 0 && reports.back().outcome() == solve_outcome::cancelled) {
      if (!options.use_initial_guess) set_zero(exec_, col_range(x, first, b.cols - first));
      return reports.resize(to_size(b.cols), cancelled_report());
    }
    const extent width = block_width(b.cols - first, options);
    const scratch ahead(exec_, b.type, width > 1 ? order() : 0, width);
    if (width > 1) {
      const scratch packed(exec_, b.type, order(), width);
      assign(exec_, col_range(b, first, width), packed.ref());
      solve_outright(s_, packed.ref(), ahead.ref());
    }
    for (extent j = first; j < first + width; ++j) {
      copy_column(col_range(b, j, 1), s_.b.ref());
      if (options.use_initial_guess) copy_column(col_range(x, j, 1), s_.best.ref());
      if (width > 1) assign(exec_, col_range(ahead.ref(), j - first, 1), s_.x.ref());
      reports.push_back(solve_in_range(s_, options, {j, b.cols - j - 1, width > 1}));
      copy_column(s_.best.ref(), col_range(x, j, 1));
      // The rest of the block is of no use if the step has changed.
      if (!reports.back().ok() || reports.back().attempts().size() > 1) return;
    }
  }

  solver_state s_;
  executor& exec_ = s_.ctx.executor();
};

}  // namespace

std::shared_ptr<automatic_solver> make_native_solver(const context& ctx, any_host_matrix a,
                                                     const solver_options& options) {
  return std::make_shared<native_solver>(ctx, std::move(a), options);
}

}  // namespace clsolve::detail
