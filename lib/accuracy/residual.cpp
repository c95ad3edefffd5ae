#include "accuracy/residual.hpp"

#include "accuracy/measurement.hpp"
#include "blas/vector.hpp"
#include "codegen/accuracy_families.hpp"
#include "codegen/blas_families.hpp"
#include "sparse/check_csr.hpp"

namespace clsolve::detail {
namespace {

class sparse_residuals final : public residual_finder {
 public:
  explicit sparse_residuals(const bsr_ref& a) : a_(a) {}

  void find(executor& exec, const matrix_ref& b, const matrix_ref& x, const matrix_ref& r,
            const matrix_ref& s) override {
    if (rows() == 0) return;
    const kernel_target target = exec.target(x.type);
    if (target.cpu() && 4 * x.cols > residual_bundle_for(target) && x.cols > 1)
      return find_in_bundles(exec, b, x, r, s);
    const extent group = target.group(families::sparse_residual);
    // A member of a team has about four entries of an average row.
    const extent team = std::clamp<extent>(
        power_below(static_cast<int>(std::min<extent>(entries() / (4 * rows()), group))), 1,
        std::min<extent>(group, target.profile.widest_team));
    const extent groups = target.cpu()
                              ? groups_for(exec, families::sparse_residual, rows() + entries())
                              : ceil_div(rows() * team, group);
    run(exec, key(), "sparse_residual",
        {.x = groups,
         .y = x.cols,
         .work = work_of(2 * element_work, rows() + entries(), x.cols),
         .barriers = 1},
        b, x, r, s, team);
  }

  cl_mem parts(executor& exec) override {
    if (parts_) return parts_->memory();
    const extent unknowns = a_.blocks.cols * a_.size;
    const scratch parents(exec, element_type::int32, unknowns);
    // A rank with no rows has parts as the others do.
    parts_.emplace(exec, element_type::int32, std::max<extent>(unknowns, 1));
    if (rows() == 0) return parts_->memory();
    launch_loop(exec, key(), "start_parts", unknowns, {unknowns, parents.memory()});
    run(exec, key(), "join_parts", {groups_for(exec, families::sparse_residual, rows())},
        argument(key().scalar, like_size), parents.memory());
    launch_loop(exec, key(), "name_parts", unknowns,
                {unknowns, parents.memory(), parts_->memory()});
    return parts_->memory();
  }

 private:
  extent rows() const { return a_.blocks.rows * a_.size; }
  extent entries() const { return a_.blocks.entries * a_.size * a_.size; }
  program_key key() const {
    return csr_key(families::sparse_residual, a_.blocks).with("blocks", a_.size > 1);
  }

  void find_in_bundles(executor& exec, const matrix_ref& b, const matrix_ref& x,
                       const matrix_ref& r, const matrix_ref& s) const {
    const program_key bundled = key().with("bundled", true);
    const extent width = residual_bundle_for(exec.target(x.type));
    const extent bundles = ceil_div(x.cols, width);
    const scratch copy(exec, x.type, bundles * width * x.rows);
    const auto groups = [&](extent elements) {
      return ceil_div(groups_for(exec, families::sparse_residual, elements * x.cols), bundles);
    };
    launch(exec, bundled, "bundle_columns", {groups(x.rows), bundles},
           {x, x.rows, x.cols, copy.memory()});
    run(exec, bundled, "bundled_residual",
        {.x = groups(rows() + entries()),
         .y = bundles,
         .work = work_of(element_work, rows() + entries(), x.cols)},
        b, x, r, s, x.cols, copy.memory(), x.rows);
  }

  /// Launches a kernel whose first parameters are the `ENTRY_PARAMETERS` of entries.cl.
  template <class... More>
  void run(executor& exec, const program_key& program, std::string_view kernel, const grid& groups,
           const More&... more) const {
    const csr_ref& a = a_.blocks;
    launch_on_rows(exec, program, kernel, groups, a, argument::array(a.columns),
                   argument::array(a.values), a.values.conjugated, a_.size,
                   a_.order == layout::row_major, more...);
  }

  bsr_ref a_;
  std::optional<scratch> parts_;
};

/// For a rank's rows, and one column.
class distributed_residuals final : public residual_finder {
 public:
  distributed_residuals(executor& exec, const csr_ref& all, halo unknowns)
      : unknowns_(std::move(unknowns)), own_({unknowns_.own_rows(exec, all), 1}) {}

  void find(executor& exec, const matrix_ref& b, const matrix_ref& x, const matrix_ref& r,
            const matrix_ref& s) override {
    own_.find(exec, b, ghosted_vector(exec, unknowns_, x).ref(), r, s);
  }
  cl_mem parts(executor& exec) override { return own_.parts(exec); }

  /// The parts of each rank include ghosts, through which the maxima pass until none changes.
  void spread_maxima(executor& exec, const matrix_ref& x, bool by_parts,
                     const matrix_ref& y) override {
    if (!by_parts) return spread_largest(exec, x, y);
    const ghosted_vector all(exec, unknowns_, x);
    for (index_list ghosts, before;; before = ghosts) {
      own_.spread_maxima(exec, all.ref(), by_parts, all.ref());
      unknowns_.collect(exec, all.ref(), reduction::largest_word);
      unknowns_.share(exec, all.ref());
      ghosts = download<std::int32_t>(exec, row_range(all.ref(), x.rows, unknowns_.ghosts()));
      if (!unknowns_.ranks().any(ghosts != before)) break;
    }
    assign(exec, unknowns_.own_part(all.ref()), y);
  }

 private:
  void spread_largest(executor& exec, const matrix_ref& x, const matrix_ref& y) const {
    const work_vector same(exec, x.type, x.rows);
    const double largest = unknowns_.ranks().largest(measure_columns(exec, x)[0].largest());
    fill_with_noise(exec, same, {.centre = largest, .spread = 0});
    assign(exec, same.ref(), y);
  }

  halo unknowns_;
  sparse_residuals own_;
};

class dense_residuals final : public residual_finder {
 public:
  explicit dense_residuals(const matrix_ref& a) : a_(a) {}

  void find(executor& exec, const matrix_ref& b, const matrix_ref& x, const matrix_ref& r,
            const matrix_ref& s) override {
    const kernel_target target = exec.target(x.type);
    const bool by_rows = !prefers_columns(a_);
    const extent tallest =
        target.cpu() ? tallest_residual_task : std::min(32, target.group(families::dense_residual));
    const extent height = by_rows ? std::min<extent>(8, tallest) : tallest;
    launch(exec, {families::dense_residual, x.type}, "dense_residual",
           {.x = ceil_div(a_.rows, height),
            .y = x.cols,
            .work = work_of(element_work * a_.rows, a_.cols, x.cols, std::max(x.count, a_.count)),
            .barriers = 1},
           {a_, a_.rows, a_.cols, b, x, r, s, height, by_rows});
  }

 private:
  matrix_ref a_;
};

/// For an operator that can only be applied, and to one column.
class applied_residuals final : public residual_finder {
 public:
  explicit applied_residuals(operator_ref a) : a_(std::move(a)) {}

  void find(executor& exec, const matrix_ref& b, const matrix_ref& x, const matrix_ref& r,
            const matrix_ref& s) override {
    const work_vector product(exec, x.type, x.rows);
    if (s.memory != nullptr) {
      // Random signs keep a row's terms from cancelling.
      scramble(exec, x, product);
      a_->apply(exec, product.ref(), s);
    }
    if (r.memory == nullptr) return;
    a_->apply(exec, x, product.ref());
    if (b.memory != nullptr) assign(exec, b, r);
    axpby(exec, -1, product.ref(), b.memory != nullptr ? 1 : 0, r);
  }
  bool is_exact() const override { return false; }

 private:
  operator_ref a_;
};

}  // namespace

void residual_finder::spread_maxima(executor& exec, const matrix_ref& x, bool by_parts,
                                    const matrix_ref& y) {
  if (x.empty()) return;
  cl_mem in_parts = by_parts ? parts(exec) : nullptr;
  const program_key key{families::vector, x.type};
  const extent columns = x.cols * x.count;
  const scratch largest(exec, element_type::int32, x.col_stride * columns);
  const grid groups{groups_for(exec, families::vector, x.rows), x.cols, x.count};
  clear(exec, key, largest.ref());
  launch(exec, key, "find_part_maxima", groups,
         {x.rows, x.col_stride, in_parts, argument(x.memory, x.rows * columns), largest.memory()});
  launch(exec, key, "spread_part_maxima", groups,
         {x.rows, x.col_stride, in_parts, largest.memory(), argument(y.memory, x.rows * columns)});
}

void find_row_sums(executor& exec, residual_finder& a, const matrix_ref& s, const matrix_ref& r) {
  const work_vector ones(exec, s.type, s.rows);
  fill_with_noise(exec, ones, {.centre = 1, .spread = 0});
  a.find(exec, {}, ones.ref(), r, s);
}

std::shared_ptr<residual_finder> residuals_of(const operator_ref& a) {
  const stored_entries entries = a->stored();
  if (const auto* sparse = std::get_if<bsr_ref>(&entries)) {
    if (a->ranks().is_alone()) return std::make_shared<sparse_residuals>(*sparse);
    return std::make_shared<distributed_residuals>(*a->owner(), sparse->blocks, a->ghosts());
  }
  if (const auto* dense = std::get_if<matrix_ref>(&entries))
    return std::make_shared<dense_residuals>(*dense);
  return std::make_shared<applied_residuals>(a);
}

}  // namespace clsolve::detail
