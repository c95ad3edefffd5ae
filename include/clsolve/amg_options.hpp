#pragma once

#include <clsolve/host_matrix.hpp>

#include <optional>
#include <string>

namespace clsolve {

enum class amg_smoother {
  chebyshev,  ///< A polynomial in the matrix, with each row divided by the sum of its magnitudes.
  l1_jacobi,  ///< Plain sweeps with that same diagonal.
  ilu         ///< ILU0 in a multicolour order.
};

/// Scalar diffusion needs none of these. docs/multigrid.md has the rules.
struct amg_options {
  /// The consecutive unknowns that belong to one node, from 1 to 8. By default the nodes are found
  /// from the coordinates, or else from the pattern, in any numbering and of any sizes.
  std::optional<int> block_size = std::nullopt;
  /// Up to 12 columns that A nearly annihilates. By default, a constant for each unknown of a node.
  std::optional<host_matrix<double>> near_null = std::nullopt;
  /// A column for each of 2 or 3 dimensions, and a row for each node or for each unknown. Without
  /// `near_null`, they give the rigid-body modes of an elastic body.
  std::optional<host_matrix<double>> coordinates = std::nullopt;
  amg_smoother smoother = amg_smoother::chebyshev;
  /// Before the coarse correction, and again after it: from 1 to 8. High-order elements get more.
  int sweeps = 2;
  /// The share of its nodes' strongest connections that makes a connection strong, from 0 to 1.
  double strength_threshold = 0.35;
  /// The most rows of a level that is solved directly, from 1 to 512.
  std::int64_t coarsest_size = 200;
  /// Whether the cycle's matrices are stored in single precision. Its vectors never are.
  bool single_precision = true;
  /// Bytes of device memory for the hierarchy. Past them, the set-up throws
  /// `error_code::out_of_memory`.
  std::optional<std::int64_t> memory_limit = std::nullopt;
  /// For curl-curl in edge elements of the lowest order: a row for each edge, with -1 and 1 in the
  /// columns of its vertices. The `coordinates` are then those of the vertices.
  std::optional<host_matrix<double>> gradient = std::nullopt;
};

/// Why a hierarchy has no further level. Unless the last is solved directly, it is only smoothed.
enum class amg_ending {
  solved_directly,
  no_strong_connections,  ///< Its diagonal dominates, or no other entry has the opposite sign.
  stalled                 ///< Another level would have been nearly as large.
};

/// The levels of a multigrid preconditioner. Level 0 is the matrix itself.
class amg_hierarchy {
 public:
  std::int64_t levels() const noexcept { return static_cast<std::int64_t>(rows_.size()); }
  /// Of each level.
  const std::vector<std::int64_t>& rows() const noexcept { return rows_; }
  const std::vector<std::int64_t>& entries() const noexcept { return entries_; }
  /// The rows, and the entries, of all levels over those of the matrix.
  CLSOLVE_API double grid_complexity() const noexcept;
  CLSOLVE_API double operator_complexity() const noexcept;
  int block_size() const noexcept { return block_size_; }
  amg_ending ending() const noexcept { return ending_; }
  /// All of that, for the user.
  CLSOLVE_API std::string message() const;

  /// Not part of the API.
  amg_hierarchy(std::vector<std::int64_t> rows, std::vector<std::int64_t> entries, int block_size,
                amg_ending ending)
      : rows_(std::move(rows)),
        entries_(std::move(entries)),
        block_size_(block_size),
        ending_(ending) {}

 private:
  std::vector<std::int64_t> rows_;
  std::vector<std::int64_t> entries_;
  int block_size_;
  amg_ending ending_;
};

}  // namespace clsolve
