#pragma once

#include <clsolve/context.hpp>

#include "codegen/program_key.hpp"
#include "codegen/tiles.hpp"
#include "runtime/argument.hpp"
#include "runtime/workspace.hpp"

#include <functional>
#include <initializer_list>
#include <set>
#include <string_view>

namespace clsolve::detail {

/// Numbers of work-groups. The profile fixes their size.
struct grid {
  extent x = 1;
  extent y = 1;
  /// By default, one for each member of the largest batch among the arguments.
  std::optional<extent> z = std::nullopt;
  /// The multiply-adds of the whole grid, which is split to keep to the profile's `launch_work`.
  /// By default, a pass over the largest view or vector among the arguments.
  std::optional<double> work = std::nullopt;
};

/// The multiply-adds of a product with these extents.
inline double work_of(extent m, extent n, extent k, extent count = 1) {
  return static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k) *
         static_cast<double>(count);
}

/// What a `context` is inside: the one way by which work reaches its queue.
class executor : public std::enable_shared_from_this<executor> {
 public:
  /// Retains `queue`. An executor that made its queue finishes it before letting it go.
  executor(cl_command_queue queue, bool made_queue, const context_options& options);
  executor(const executor&) = delete;
  executor& operator=(const executor&) = delete;
  ~executor();

  const clsolve::device& device() const { return device_; }
  const device_profile& profile() const { return profile_; }
  const detail::tiles& tiles(element_type scalar) const {
    return tiles_.at(static_cast<std::size_t>(scalar));
  }
  /// The multiply-adds of this type that one launch may have. A complex one is four real ones.
  extent launch_work(element_type scalar) const {
    return profile_.launch_work / (is_complex(scalar) ? 4 : 1);
  }
  update_backend backend() const { return options_.backend; }
  /// With the profile that was chosen.
  const context_options& options() const { return options_; }
  detail::workspace& workspace() { return workspace_; }
  cl_context handle() const;
  cl_command_queue queue() const;
  cache_statistics statistics() const;

  /// Tells the options' `log`, unless this context has already told it the same.
  void log_once(const std::string& message);

  /// Throws unless kernels may read `view`: it lies inside a buffer of this OpenCL context, and the
  /// device has its type.
  void check_input(const matrix_ref& view, std::string_view name) const;
  /// Also throws if it may not be written, or overlaps itself.
  void check_output(const matrix_ref& view, std::string_view name) const;

  /// Enqueues `kernel`, whose name is a literal, building its program if need be.
  void launch(const program_key& key, std::string_view kernel, grid groups,
              std::initializer_list<argument> arguments);

  /// For when the work enqueued so far has run: see `program_store::keep`.
  void save_programs() const;

  /// Runs `enqueue`, which adds commands that order themselves, as an in-order queue would.
  void in_order(const std::function<void()>& enqueue) const;

  /// How many groups should share a loop (`FOR_EACH`) whose steps add up to `work` elements. A
  /// compute unit gets at most `per_unit` of them at a time.
  extent groups_for(extent work, extent per_unit = 16) const;

  /// The caller releases the buffer. Idle workspace makes way for it if need be.
  cl_mem allocate(extent bytes, const void* data);
  /// Transfers a contiguous vector, and waits.
  void write(const void* data, const matrix_ref& to) const;
  void read(const matrix_ref& from, void* data) const;
  /// Has `fill` write a contiguous vector, with no copy if the device shares the host's memory.
  void fill_on_host(const matrix_ref& to, const std::function<void(void*)>& fill) const;

  template <class T>
  std::vector<T> read(const matrix_ref& from) const {
    std::vector<T> values(to_size(from.rows * size_of(from.type)) / sizeof(T));
    read(from, values.data());
    return values;
  }
  /// The moduli of a contiguous vector of any scalar type.
  std::vector<double> read_moduli(const matrix_ref& from) const;

 private:
  struct opencl_objects;
  std::unique_ptr<opencl_objects> cl_;
  clsolve::device device_;
  device_profile profile_;
  context_options options_;
  std::array<detail::tiles, 4> tiles_{};
  std::set<std::string> logged_;
  /// A failure in any call may empty it.
  mutable detail::workspace workspace_;
};

/// A device copy of host indices.
inline device_array upload(executor& exec, const std::vector<std::int32_t>& indices) {
  return {exec, element_type::int32, std::ssize(indices), indices.data()};
}

}  // namespace clsolve::detail
