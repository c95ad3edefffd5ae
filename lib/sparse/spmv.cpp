#include "sparse/spmv.hpp"

#include "codegen/snippets.hpp"
#include "runtime/validation.hpp"
#include "sparse/check_csr.hpp"

namespace clsolve::detail {
namespace {

/// y = alpha A x + beta y.
struct sparse_product {
  const csr_ref& a;
  const matrix_ref& x;
  const matrix_ref& y;
  std::complex<double> alpha = 1;
  std::complex<double> beta = 0;
};

extent widest_team(const kernel_target& target) {
  return std::min(target.profile.widest_team, target.group(families::spmv));
}

/// How many work-items share a row: enough that each has about two entries of an average one.
extent team_size(const kernel_target& target, const csr_ref& a) {
  const std::size_t wanted = std::bit_floor(to_size(a.entries / (2 * a.rows)));
  return std::clamp<extent>(static_cast<extent>(wanted), 1, widest_team(target));
}

/// Whether teams of one size would spend most of their time waiting for the longest rows.
bool has_uneven_rows(const csr_ref& a) { return a.longest_row > 8 * (a.entries / a.rows + 1); }

extent tile_count(const kernel_target& target, const csr_ref& a) {
  return ceil_div(a.rows + a.entries,
                  extent{tile_share_for(target)} * target.group(families::spmv));
}

/// With `tiles` it is merge-based, and otherwise by teams or, in the CPU shape, by tasks.
void spmv(executor& exec, const sparse_product& p, const tiled_csr* tiles) {
  const csr_ref& a = p.a;
  const kernel_target target = exec.target(p.y.type);
  const int group = target.group(families::spmv);
  const extent team = tiles != nullptr ? group : team_size(target, a);
  const extent block = target.cpu()
                           ? target.profile.task_size
                           : std::max<extent>(group, target.tuned(spmv_block_share) * team);
  const bool skewed = a.longest_row >= 4 * block;

  program_key key = csr_key(families::spmv, a);
  key.add({"strided", !is_contiguous(p.x) || !is_contiguous(p.y)});
  key.add({"long_rows", skewed});
  const auto run = [&](std::string_view kernel, const grid& groups, const auto&... more) {
    launch_on_rows(exec, key, kernel, groups, a, argument::array(a.columns),
                   argument::array(a.values), argument::vector(p.x), more...);
  };
  const scratch sums(exec, p.y.type, skewed ? a.entries / block : 0);
  run("sum_blocks", {.x = sums.ref().rows, .barriers = team_sum_barriers(group)}, block,
      sums.memory());
  const auto finish = [&](std::string_view kernel, const grid& groups, const argument& division) {
    run(kernel, groups, skewed ? block : a.longest_row + 1, sums.memory(), division,
        argument(p.y.type, p.alpha), argument(p.y.type, p.beta), argument::vector(p.y));
  };
  if (tiles != nullptr) {
    const extent for_long_row = a.longest_row > group ? 1 + team_sum_barriers(group) : 0;
    return finish("spmv_tiles", {.x = tile_count(target, a), .barriers = 2 + for_long_row},
                  tiles->first_rows().memory);
  }
  const extent items = target.cpu() ? a.rows + a.entries : a.rows * team;
  const extent groups = groups_for(exec, families::spmv, items);
  finish("spmv",
         {.x = groups, .barriers = ceil_div(items, groups * group) * team_sum_barriers(team)},
         team);
}

void checked_spmv(executor& exec, const sparse_product& p) {
  require_size(p.x, p.a.cols, "x");
  require_size(p.y, p.a.rows, "y");
  check_arrays(exec, p.a);
  check_input(exec, p.x, "x");
  check_output(exec, p.y, "y");
  require_distinct(p.x, p.y, "x and y");
  if (p.y.empty()) return;
  // For a single product, only uneven rows are worth the launch that cuts the tiles.
  if (exec.target(p.y.type).cpu() || !has_uneven_rows(p.a)) return spmv(exec, p, nullptr);
  const tiled_csr tiles(exec, p.a);
  spmv(exec, p, &tiles);
}

}  // namespace

bool tiled_csr::suits(const executor& exec, const csr_ref& a) {
  const kernel_target target = exec.target(a.values.type);
  // The widest teams coalesce as well as tiles do.
  return !target.cpu() && a.rows > 0 &&
         (team_size(target, a) < widest_team(target) || has_uneven_rows(a));
}

tiled_csr::tiled_csr(executor& exec, const csr_ref& a)
    : a_(a), first_rows_(exec, element_type::int32, tile_count(exec.target(a.values.type), a) + 1) {
  check_arrays(exec, a);
  const extent count = first_rows().rows;
  launch_on_rows(exec, csr_key(families::spmv, a), "cut_into_tiles",
                 {groups_for(exec, families::spmv, count)}, a, count - 1, first_rows_.memory());
}

void tiled_csr::multiply(executor& exec, const matrix_ref& x, const matrix_ref& y) const {
  spmv(exec, {a_, x, y}, this);
}

void multiply(executor& exec, std::complex<double> alpha, const csr_ref& a, const matrix_ref& x,
              std::complex<double> beta, const matrix_ref& y) {
  checked_spmv(exec, {a, x, y, alpha, beta});
}

}  // namespace clsolve::detail
