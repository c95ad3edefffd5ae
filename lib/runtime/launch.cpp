#include "runtime/launch.hpp"

#include "codegen/snippets.hpp"
#include "runtime/command_queue.hpp"
#include "runtime/compiler.hpp"
#include "runtime/kernel_table.hpp"

#include <fmt/format.h>

namespace clsolve::detail {
namespace {

/// The kernel's own limit is consulted only now, since kernels are compiled for their group's size.
[[noreturn]] void fail_launch(cl_int status, std::string_view name, const cl::Kernel& kernel,
                              const cl::Device& device, const family& kernels, int group) {
  const std::size_t limit = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
  const std::string call = fmt::format("launching {}", name);
  if (limit >= to_size(group)) fail_opencl(status, call);
  throw error(error_code::opencl_failure,
              fmt::format("{}\nlower the profile's group_size to {} or less, or just its {}",
                          failure_of(status, call), limit, kernels.group_size->name),
              status);
}

void set_arguments(cl::Kernel& kernel, const std::optional<loop_watch>& watch,
                   std::initializer_list<argument> arguments) {
  cl_uint index = 0;
  if (watch) check(kernel.setArg(index++, watch->memory()), "clSetKernelArg");
  for (const argument& a : arguments)
    a.for_each_parameter([&](std::size_t size, const void* value) {
      check(kernel.setArg(index++, size, value), "clSetKernelArg");
    });
}

cl::NDRange range_of(const extents& n) { return {to_size(n[0]), to_size(n[1]), to_size(n[2])}; }

/// Counts a launch of `count` groups, each of `group` work-items and with this much work.
void count_launch(queue_counts& counts, const device_profile& profile, const grid& groups,
                  extent count, int group, double work) {
  constexpr double filling_items = 256;
  const double busy = groups.busy * static_cast<double>(count);
  ++counts.launches;
  counts.work += busy * work;
  if (busy * std::min(group / filling_items, 1.0) < profile.compute_units)
    counts.unfilled_work += busy * work;
  if (group > 1) counts.barriers += groups.barriers;
}

}  // namespace

void launch(const executor& exec, const program_key& key, std::string_view kernel, grid groups,
            std::initializer_list<argument> arguments) {
  if (groups.x == 0 || groups.y == 0) return;
  command_queue& queue = exec.queue();
  const std::optional<loop_watch>& watch = exec.kernels().watch();
  // A driver for the CPU may compile the kernel at any time until it has run.
  const bool is_crowded = exec.has_limited_host() && is_compiler_crowded();
  if (is_crowded || is_compiler_lost()) require_compiler();
  cl::Kernel* object = nullptr;
  if (!queue.only_counts()) {
    object = &exec.kernels().get(key, kernel, exec.profile());
    set_arguments(*object, watch, arguments);
  }

  extent members = 1;
  extent elements = 0;
  for (const argument& a : arguments) {
    members = std::max(members, a.members());
    elements = std::max(elements, a.elements());
  }
  const extents whole{groups.x, groups.y, groups.z.value_or(members)};
  const double work = groups.work.value_or(element_work * static_cast<double>(elements));

  const kernel_target target = exec.target(key.scalar);
  const int group = groups.group.value_or(target.group(*key.kernels));
  for (const piece& one :
       pieces_of(whole, target.profile.shape, group, work, target.launch_work())) {
    const extent count = one.items[0] / group * one.items[1] * one.items[2];
    count_launch(queue.counts(), target.profile, groups, count, group,
                 work / static_cast<double>(whole[0] * whole[1] * whole[2]));
    if (object == nullptr) continue;
    queue.enqueue({key.kernels->name, kernel, count}, [&](cl::Event* done) {
      const cl_int status =
          queue.handle().enqueueNDRangeKernel(*object, range_of(one.offsets), range_of(one.items),
                                              range_of({group, 1, 1}), nullptr, done);
      if (status != CL_SUCCESS)
        fail_launch(status, kernel, *object, queue.device(), *key.kernels, group);
    });
    if (is_crowded) check(queue.handle().finish(), "clFinish");
    if (watch) watch->require_whole(queue.handle(), kernel);
  }
}

extent groups_for(const executor& exec, const family& kernels, extent elements,
                  const tunable& per_unit) {
  // The type is not known here, so the budget is a complex one's.
  const kernel_target target = exec.target(element_type::complex_float);
  const extent wanted = target.cpu() ? elements / target.profile.task_size
                                     : ceil_div(elements, target.group(kernels));
  // A loop that will be split needs enough groups for each piece to fill the device.
  const extent pieces = 1 + elements / (target.launch_work() / element_work);
  return std::clamp<extent>(wanted, 1,
                            pieces * target.profile.compute_units * target.tuned(per_unit));
}

grid with_sums(const executor& exec, const family& kernels, extent groups, extent sums) {
  const int group = exec.target(element_type::float32).group(kernels);
  return {.x = groups, .barriers = sums * team_sum_barriers(group)};
}

grid grid_by_columns(const executor& exec, const family& kernels, const matrix_ref& a) {
  const extent groups = groups_for(exec, kernels, a.rows * a.cols);
  // The work budget never splits y, so y gets no more groups than fill the device.
  const extent filling = exec.profile().compute_units * groups_per_unit.value_in(exec.profile());
  const extent across = std::clamp<extent>(std::min({groups, a.cols, filling}), 1, tallest_grid);
  return {groups / across, across};
}

}  // namespace clsolve::detail
