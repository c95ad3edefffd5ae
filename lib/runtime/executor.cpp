#include "runtime/executor.hpp"

#include <clsolve/profile_file.hpp>

#include "core/fail.hpp"
#include "runtime/opencl.hpp"
#include "runtime/pieces.hpp"
#include "runtime/program_cache.hpp"

#include <algorithm>

namespace clsolve::detail {

namespace {

/// The kernel's own limit is consulted only now, since kernels are compiled for their group's size.
[[noreturn]] void fail_launch(cl_int status, std::string_view name, const cl::Kernel& kernel,
                              const cl::Device& device, std::size_t group) {
  const std::size_t limit = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
  fail_opencl(
      status, fmt::format("launching {}", name),
      limit >= group ? "" : fmt::format("lower the profile's group_size to {} or less", limit));
}

device_profile checked_for(const device& target, const device_profile& profile) {
  validate(profile);
  const cl::Device handle(target.handle(), true);
  require(to_size(profile.local_memory) <= info<CL_DEVICE_LOCAL_MEM_SIZE>(handle),
          "the profile's local_memory is {}, more than the device has", profile.local_memory);
  require(profile.shape == kernel_shape::cpu ||
              to_size(profile.group_size) <= info<CL_DEVICE_MAX_WORK_GROUP_SIZE>(handle),
          "the profile's group_size is {}, more than the device allows", profile.group_size);
  return profile;
}

device_profile chosen_profile(const device& target, const context_options& options) {
  if (options.profile) return checked_for(target, *options.profile);
  try {
    if (!options.profile_file.empty())
      return checked_for(target, read_profile(options.profile_file, target));
  } catch (const error& e) {
    if (options.log) options.log(fmt::format("the tuned profile is ignored: {}", e.what()));
  }
  return checked_for(target, target.profile());
}

}  // namespace

struct executor::opencl_objects {
  opencl_objects(cl_command_queue handle, const context_options& options)
      : queue(handle, true),
        context(info<CL_QUEUE_CONTEXT>(queue)),
        device(info<CL_QUEUE_DEVICE>(queue)),
        out_of_order((info<CL_QUEUE_PROPERTIES>(queue) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) !=
                     0),
        largest_buffer(info<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(device)),
        programs(program_cache::of(context, device)),
        disk(context, device, options) {}

  cl::CommandQueue queue;
  cl::Context context;
  cl::Device device;
  bool out_of_order;
  bool made_queue = false;
  cl_ulong largest_buffer;
  std::shared_ptr<program_cache> programs;
  program_store disk;
  /// Not in the shared cache, because setting a kernel's arguments is not thread-safe.
  std::map<std::pair<program_key, std::string_view>, cl::Kernel> kernels;
};

executor::executor(cl_command_queue queue, bool made_queue, const context_options& options)
    : cl_(std::make_unique<opencl_objects>(queue, options)),
      device_(cl_->device()),
      profile_(chosen_profile(device_, options)),
      options_(options) {
  options_.profile = profile_;
#ifndef CLSOLVE_WITH_CLBLAST
  if (backend() == update_backend::clblast)
    fail(error_code::unsupported, "this build of clsolve has no CLBlast");
#endif
  for (std::size_t i = 0; i < tiles_.size(); ++i)
    tiles_.at(i) = tiles_for(profile_, static_cast<element_type>(i));
  cl_->made_queue = made_queue;
}

executor::~executor() {
  // PoCL compiles kernels on its worker threads, and crashes if the process exits meanwhile.
  if (cl_->made_queue) cl_->queue.finish();
}

cl_context executor::handle() const { return cl_->context(); }
cl_command_queue executor::queue() const { return cl_->queue(); }
cache_statistics executor::statistics() const { return cl_->programs->statistics(); }

void executor::save_programs() const { cl_->disk.save_waiting(); }

void executor::log_once(const std::string& message) {
  if (options_.log && logged_.insert(message).second) options_.log(message);
}

void executor::check_input(const matrix_ref& view, std::string_view name) const {
  if (is_double(view.type) && !device_.supports_double())
    fail(error_code::unsupported, "{} has no double precision; use float, or another device",
         device_.name());
  if (view.empty()) return;
  require(view.memory != nullptr, "{} has no buffer", name);
  if (view.table != nullptr) check_input(view.table->on_device, "the offset table");
  const cl::Buffer buffer(view.memory, true);
  require(info<CL_MEM_CONTEXT>(buffer)() == handle(), "{} belongs to another OpenCL context", name);
  require((info<CL_MEM_FLAGS>(buffer) & CL_MEM_WRITE_ONLY) == 0, "{} is in a write-only buffer",
          name);
  const extent capacity = static_cast<extent>(info<CL_MEM_SIZE>(buffer)) / size_of(view.type);
  const auto [first, last] = footprint_of(view);
  require(first >= 0 && last < capacity,
          "{} ({} by {}) reaches from element {} to {} of a buffer that holds {}", name, view.rows,
          view.cols, first, last, capacity);
}

void executor::check_output(const matrix_ref& view, std::string_view name) const {
  check_input(view, name);
  if (view.empty()) return;
  require((info<CL_MEM_FLAGS>(cl::Buffer(view.memory, true)) & CL_MEM_READ_ONLY) == 0,
          "{} is in a read-only buffer", name);
  require(!overlaps_itself(view), "{} ({} by {}, strides {} and {}) overlaps itself{}", name,
          view.rows, view.cols, view.row_stride, view.col_stride,
          view.count > 1 ? ", or its members overlap each other" : "");
}

void executor::in_order(const std::function<void()>& enqueue) const {
  // The barriers also order our commands with those that the caller puts on the queue.
  const auto barrier = [&] {
    if (cl_->out_of_order) check(cl_->queue.enqueueBarrierWithWaitList(), "clEnqueueBarrier");
  };
  barrier();
  try {
    enqueue();
  } catch (const error& e) {
    // Drivers find memory for a buffer at its first use. Workspace that got none must not be
    // reused.
    if (e.code() == error_code::out_of_memory) workspace_.release();
    throw;
  }
  barrier();
}

void executor::launch(const program_key& key, std::string_view kernel, grid groups,
                      std::initializer_list<argument> arguments) {
  if (groups.x == 0 || groups.y == 0) return;
  cl::Kernel& object = cl_->kernels[{key, kernel}];
  if (object() != nullptr) {
    cl_->programs->count_hit();
  } else {
    cl_int status = CL_SUCCESS;
    object = cl::Kernel(cl_->programs->get(key, profile_, cl_->disk), std::string(kernel).c_str(),
                        &status);
    check(status, "clCreateKernel");
  }

  cl_uint index = 0;
  extent members = 1;
  extent elements = 0;
  for (const argument& a : arguments) {
    members = std::max(members, a.members());
    elements = std::max(elements, a.elements());
    for (const cl_mem& memory : a.pointers())
      check(object.setArg(index++, sizeof(cl_mem), static_cast<const void*>(&memory)),
            "clSetKernelArg");
    if (!a.value().empty())
      check(object.setArg(index++, a.value().size(), a.value().data()), "clSetKernelArg");
  }
  const extents whole{groups.x, groups.y, groups.z.value_or(members)};
  const double work = groups.work.value_or(element_work * static_cast<double>(elements));

  const std::size_t group = to_size(tiles(key.scalar).group);
  const auto range = [](const extents& n) {
    return cl::NDRange(to_size(n[0]), to_size(n[1]), to_size(n[2]));
  };
  for (const piece& one : pieces_of(whole, tiles(key.scalar), work, launch_work(key.scalar))) {
    in_order([&] {
      const cl_int status = cl_->queue.enqueueNDRangeKernel(object, range(one.offsets),
                                                            range(one.items), {group, 1, 1});
      if (status != CL_SUCCESS) fail_launch(status, kernel, object, cl_->device, group);
    });
  }
}

extent executor::groups_for(extent work, extent per_unit) const {
  const bool cpu = profile_.shape == kernel_shape::cpu;
  const extent wanted = cpu ? work / profile_.task_size : ceil_div(work, profile_.group_size);
  // A loop that will be split needs enough groups for each piece to fill the device.
  // The type is not known here, so the budget is a complex one's.
  const extent pieces = 1 + work / (launch_work(element_type::complex_float) / element_work);
  return std::clamp<extent>(wanted, 1, profile_.compute_units * per_unit * pieces);
}

cl_mem executor::allocate(extent bytes, const void* data) {
  if (to_size(bytes) > cl_->largest_buffer)
    fail(error_code::out_of_memory, "cannot allocate {} bytes: the largest buffer on {} has {}",
         bytes, device_.name(), cl_->largest_buffer);
  cl_int status = CL_SUCCESS;
  cl_mem_flags flags = CL_MEM_READ_WRITE;
  if (data != nullptr) flags |= CL_MEM_COPY_HOST_PTR;
  // Without this PoCL allocates at the first launch, and aborts the process if it cannot.
  if (device_.kind() == device_kind::cpu) flags |= CL_MEM_ALLOC_HOST_PTR;
  const auto create = [&] {
    return clCreateBuffer(handle(), flags, to_size(bytes), const_cast<void*>(data), &status);
  };
  cl_mem memory = create();
  if (status != CL_SUCCESS && workspace_.bytes() > 0) {
    workspace_.release();
    check(cl_->queue.finish(), "clFinish");
    memory = create();
  }
  if (status != CL_SUCCESS) fail_opencl(status, fmt::format("allocating {} bytes", bytes));
  return memory;
}

void executor::write(const void* data, const matrix_ref& to) const {
  if (to.empty()) return;
  const extent size = size_of(to.type);
  in_order([&] {
    check(cl_->queue.enqueueWriteBuffer(cl::Buffer(to.memory, true), CL_TRUE,
                                        to_size(to.offset * size), to_size(to.rows * size), data),
          "clEnqueueWriteBuffer");
  });
}

void executor::read(const matrix_ref& from, void* data) const {
  if (from.empty()) return;
  const extent size = size_of(from.type);
  in_order([&] {
    check(
        cl_->queue.enqueueReadBuffer(cl::Buffer(from.memory, true), CL_TRUE,
                                     to_size(from.offset * size), to_size(from.rows * size), data),
        "clEnqueueReadBuffer");
  });
}

void executor::fill_on_host(const matrix_ref& to, const std::function<void(void*)>& fill) const {
  if (to.empty()) return;
  const extent size = size_of(to.type);
  const cl::Buffer buffer(to.memory, true);
  in_order([&] {
    cl_int status = CL_SUCCESS;
    void* memory = cl_->queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
                                               to_size(to.offset * size), to_size(to.rows * size),
                                               nullptr, nullptr, &status);
    check(status, "clEnqueueMapBuffer");
    fill(memory);
    check(cl_->queue.enqueueUnmapMemObject(buffer, memory), "clEnqueueUnmapMemObject");
  });
}

std::vector<double> executor::read_moduli(const matrix_ref& from) const {
  const auto moduli = [](const auto& values) {
    std::vector<double> result(values.size());
    std::ranges::transform(values, result.begin(), [](auto value) { return std::abs(value); });
    return result;
  };
  switch (from.type) {
    case element_type::float32: return moduli(read<float>(from));
    case element_type::float64: return moduli(read<double>(from));
    case element_type::complex_float: return moduli(read<std::complex<float>>(from));
    default: return moduli(read<std::complex<double>>(from));
  }
}

}  // namespace clsolve::detail
