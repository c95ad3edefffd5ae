#include <clsolve/precompile.hpp>

#include "core/fail.hpp"
#include "runtime/kernel_sets.hpp"
#include "runtime/kernel_table.hpp"
#include "runtime/programs_ahead.hpp"
#include "runtime/validation.hpp"

namespace clsolve {
namespace detail {
namespace {

/// Saving comes last, since on PoCL it takes as long again and does nothing for this process.
void build_and_save(const executor& exec, const std::vector<program_key>& keys,
                    const precompile_options& options) {
  kernel_table& table = exec.kernels();
  const programs_ahead ahead(exec, keys);
  const extent count = std::ssize(keys);
  const extent steps = exec.options().cache_folder.empty() ? count : 2 * count;
  for (extent done = 0; !options.progress || options.progress(done, steps); ++done) {
    if (done == steps) return;
    program_cache::entry& program =
        table.programs().find(keys[to_size(done % count)], exec.profile());
    if (done < count) {
      table.programs().compile_kernels(program, table.disk());
    } else {
      program_cache::save(program, table.disk(), options.must_save);
    }
    table.disk().tell_log();
  }
}

}  // namespace

std::future<void> precompile(const context& ctx, element_type scalar, std::vector<kernel_set> sets,
                             const precompile_options& options) {
  require(is_scalar(scalar), "kernels are built for scalar types only");
  require(!is_scalar(options.index), "the index type must be int32, uint32 or int64");
  return std::async(std::launch::async, [=, own = ctx.clone(), sets = std::move(sets)] {
    check_type(own.executor(), scalar);
    build_and_save(own.executor(), programs_in(sets, scalar, own.profile(), options), options);
  });
}

}  // namespace detail

std::vector<std::string> kernel_set_names() {
  std::vector<std::string> names;
  for (const detail::set_of_families& set : detail::all_kernel_sets()) names.emplace_back(set.name);
  return names;
}

}  // namespace clsolve
