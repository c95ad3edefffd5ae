#include "sparse/spmv.hpp"

#include "runtime/validation.hpp"
#include "sparse/check_csr.hpp"

namespace clsolve::detail {
namespace {

/// How many work-items share a row: enough that each has about two entries of an average one.
extent team_size(const kernel_target& target, const csr_ref& a) {
  const std::size_t wanted = std::bit_floor(to_size(a.entries / (2 * a.rows)));
  return std::clamp<extent>(static_cast<extent>(wanted), 1,
                            std::min(target.profile.widest_team, target.group(families::spmv)));
}

void spmv(executor& exec, bool of_moduli, std::complex<double> alpha, const csr_ref& a,
          const matrix_ref& x, std::complex<double> beta, const matrix_ref& y) {
  require_size(x, a.cols, "x");
  require_size(y, a.rows, "y");
  check_arrays(exec, a);
  check_input(exec, x, "x");
  check_output(exec, y, "y");
  require_distinct(x, y, "x and y");
  if (y.empty()) return;

  const kernel_target target = exec.target(y.type);
  const extent team = team_size(target, a);
  const extent block = target.cpu() ? target.profile.task_size
                                    : std::max<extent>(target.group(families::spmv),
                                                       target.tuned(spmv_block_share) * team);
  const bool skewed = a.longest_row >= 4 * block;

  program_key key = csr_key(families::spmv, a);
  key.add({"strided", !is_contiguous(x) || !is_contiguous(y)});
  key.add({"long_rows", skewed});
  const auto run = [&](std::string_view kernel, extent groups, const auto&... more) {
    launch_on_rows(exec, key, kernel, groups, a, argument::array(a.columns),
                   argument::array(a.values), argument::vector(x), of_moduli, more...);
  };
  const scratch sums(exec, y.type, skewed ? a.entries / block : 0);
  run("sum_blocks", sums.ref().rows, block, sums.memory());
  run("spmv", groups_for(exec, families::spmv, target.cpu() ? a.rows + a.entries : a.rows * team),
      skewed ? block : a.longest_row + 1, sums.memory(), team, argument(y.type, alpha),
      argument(y.type, beta), argument::vector(y));
}

}  // namespace

void multiply(executor& exec, std::complex<double> alpha, const csr_ref& a, const matrix_ref& x,
              std::complex<double> beta, const matrix_ref& y) {
  spmv(exec, false, alpha, a, x, beta, y);
}

void spmv_moduli(executor& exec, const csr_ref& a, const matrix_ref& x, const matrix_ref& y) {
  spmv(exec, true, 1, a, x, 0, y);
}

}  // namespace clsolve::detail
