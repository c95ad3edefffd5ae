#pragma once

#include <array>
#include <functional>
#include <string>

/// A system on the nodes of a cube or a square, of which any rank can assemble any row.
struct test_system {
  /// Adds to the entry in the row and the column of these two unknowns.
  using adder = std::function<void(int row, int column, double value)>;

  /// The names are those of systems.cpp.
  test_system(const std::string& name, int nodes_in_a_line);

  int nodes() const { return side * side * (is_plane ? 1 : side); }
  std::array<int, 3> place_of(int node) const {
    return {node % side, node / side % side, node / side / side};
  }

  int side;
  bool is_plane = false;
  int block_size = 1;
  /// Gives the rows of a node, for the values of some step.
  std::function<void(int node, int step, const adder& add)> assemble;
};
