#pragma once

#include <petscksp.h>

#include <array>
#include <optional>
#include <string>

// A program that links this sees the plug-in's calls of OpenCL on their way to the driver. With
// OWN_MEMORY set, every device claims to have memory of its own.

namespace opencl_watch {

/// The most bytes that this rank's buffers have held.
double peak_bytes();

/// After so many more launches, transfers and allocations, all of them fail. Without a
/// number, they work again.
void fail_after(std::optional<long> calls);
bool has_failed();

/// Counts what the iterations of a solve do, from the second to the last.
class iteration_counts {
 public:
  /// It must outlive the solves.
  explicit iteration_counts(KSP ksp);

  /// As members of a JSON object: an iteration's mean of each count, on the rank that has most.
  /// Collective.
  std::string as_json() const;

 private:
  using figures = std::array<double, 7>;
  figures second_{};
  figures last_{};
};

}  // namespace opencl_watch
