#pragma once

#include <clsolve/detail/export.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

// Not part of the API. The library sends no message itself: the PETSc plug-in gives it a
// `communicator`. Every rank must make the same calls in the same order.

namespace clsolve::detail {

/// An item that some rank owns, by its number there.
struct remote_index {
  std::int32_t rank = 0;
  std::int32_t index = 0;
};

enum class reduction { sum_of_scalars, largest_word };

/// Links each *ghost* of a rank to the item that it is a copy of. An item is so many 32-bit words.
class star_forest {
 public:
  virtual ~star_forest() = default;

  /// The items of this rank that are ghosts on others, each once.
  virtual const std::vector<std::int32_t>& border() const = 0;
  virtual void broadcast(const std::int32_t* border, std::int32_t* ghosts, int words) const = 0;
  /// Combines each item of the border with its ghosts.
  virtual void reduce(reduction how, const std::int32_t* ghosts, std::int32_t* border,
                      int words) const = 0;
};

/// A rank's rows of the last level of a multigrid. Its entries are at most about 1.
struct coarse_rows {
  int block_size = 1;
  bool is_hermitian = false;
  std::vector<std::int32_t> offsets;
  std::vector<remote_index> columns;
  const void* values = nullptr;
  /// The near-null vectors, each on these rows.
  std::vector<std::vector<double>> modes;
};

/// Overwrites a rank's part of b with that of x. The matrix may be singular.
using coarse_solver = std::function<void(void* b, bool transposed)>;

class communicator {
 public:
  virtual ~communicator() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// These two give every rank the same results, in place.
  virtual void add(double* values, int count) = 0;
  virtual void take_largest(double* values, int count) = 0;
  /// For a rank that owns this many items.
  virtual std::unique_ptr<star_forest> connect(std::int64_t own,
                                               const std::vector<remote_index>& ghosts) = 0;
  virtual coarse_solver solver_for(const coarse_rows& rows) = 0;
};

/// The ranks that share a system. By default there is one alone, for which nothing here costs time.
///
/// A rank that fails must not leave the others waiting. So all sums have one length and carry a
/// flag, and every other exchange comes straight after a sum. Wherever a rank fails, the others
/// will next wait in a sum, which it joins with its flag set.
class rank_group {
 public:
  /// An exchange that needs no device, and that the other ranks can take for the real one.
  using stand_in = std::function<void()>;
  /// Those of some work, in order. A null one stands for a sum.
  using routine = std::vector<stand_in>;

  rank_group() = default;
  CLSOLVE_API explicit rank_group(std::shared_ptr<communicator> messages);

  bool is_alone() const noexcept { return state_ == nullptr; }
  CLSOLVE_API int rank() const;
  CLSOLVE_API int size() const;

  /// If `work` throws on any rank, then every rank throws the same `error`. All that follows must
  /// be called inside this.
  CLSOLVE_API void together(const std::function<void()>& work) const;

  CLSOLVE_API std::vector<double> totals(std::vector<double> values) const;
  CLSOLVE_API std::vector<double> maxima(std::vector<double> values) const;
  std::int64_t total(std::int64_t count) const {
    return static_cast<std::int64_t>(totals({static_cast<double>(count)})[0]);
  }
  bool any(bool holds) const { return total(holds ? 1 : 0) > 0; }
  double largest(double value) const { return maxima({value})[0]; }
  /// The values of rank 0. Devices that round differently could not otherwise decide alike.
  std::vector<double> of_first(std::vector<double> values) const;

  /// For an exchange that follows at once. Only one that is in a routine needs a stand-in.
  communicator& begin_exchange(const stand_in& instead = nullptr) const;
  /// For work that makes the same exchanges each time, which it notes the first time. Later they
  /// need no sum before them, since a rank that fails goes on with the stand-ins.
  void follow(std::optional<routine>& known, const std::function<void()>& work) const;

 private:
  class state;
  std::shared_ptr<state> state_;
};

}  // namespace clsolve::detail
