// An outage study of a power grid: one sparse system for each line that can fail, in one batch.
// docs/tutorials/outages.md walks through it.

#include <clsolve/clsolve.hpp>

#include <cstdio>
#include <iostream>

#include "picture.hpp"

namespace {

using matrix = clsolve::host_matrix<double>;

constexpr std::size_t side = 14;
constexpr std::size_t buses = side * side;

struct line {
  std::size_t from;
  std::size_t to;
};

// Every row of buses is a chain. Lines join the rows at every third bus, so the last has a spur.
std::vector<line> make_lines() {
  std::vector<line> lines;
  for (std::size_t bus = 0; bus < buses; ++bus) {
    if (bus % side > 0) lines.push_back({bus - 1, bus});
    if (bus >= side && bus % side % 3 == 0) lines.push_back({bus - side, bus});
  }
  return lines;
}

// Each bus draws one unit, and three stations supply them all.
std::vector<double> make_injections() {
  std::vector<double> power(buses, -1);
  for (const std::size_t station : {2 * side + 3, 5 * side + 9, 11 * side + 6})
    power[station] += static_cast<double>(buses) / 3;
  return power;
}

matrix susceptances(const std::vector<line>& lines, std::size_t failed) {
  std::vector<clsolve::triplet<double>> entries{{0, 0, 1}};
  for (std::size_t k = 0; k < lines.size(); ++k) {
    const auto i = static_cast<int>(lines[k].from);
    const auto j = static_cast<int>(lines[k].to);
    const double y = k == failed ? 0 : 1;
    entries.insert(entries.end(), {{i, i, y}, {j, j, y}, {i, j, -y}, {j, i, -y}});
  }
  return matrix::sparse(buses, buses, entries);
}

double largest_flow(const std::vector<line>& lines, std::size_t failed, const double* angles) {
  double largest = 0;
  for (std::size_t k = 0; k < lines.size(); ++k)
    if (k != failed)
      largest = std::max(largest, std::abs(angles[lines[k].from] - angles[lines[k].to]));
  return largest;
}

std::vector<tutorial::point> ends_of(const line& one) {
  std::vector<tutorial::point> ends;
  for (const std::size_t bus : {one.from, one.to}) {
    const std::size_t row = bus / side;
    ends.push_back({static_cast<double>(bus % side), static_cast<double>(row)});
  }
  return ends;
}

}  // namespace

int main() try {
  const std::vector<line> lines = make_lines();
  const matrix intact = susceptances(lines, lines.size());
  const clsolve::sparse_batch<double> batch(clsolve::context::create_default(), intact);

  std::vector<double> values;
  for (std::size_t failed = 0; failed < lines.size(); ++failed) {
    const matrix member = susceptances(lines, failed);
    values.insert(values.end(), member.values().begin(), member.values().end());
  }
  std::vector<double> angles;
  const auto report = batch.solve(values, make_injections(), angles);

  constexpr double rating = 25;
  constexpr std::array names{"is safe", "overloads another", "makes an island"};
  constexpr std::array colours{"#999999", "#b2182b", "#2166ac"};
  std::array<int, 3> counts{};
  tutorial::picture picture("What the loss of each line does", {"east", -0.5, side - 0.5, 3},
                            {"north", -0.5, side - 0.5, 3}, 400);
  for (std::size_t failed = 0; failed < lines.size(); ++failed) {
    const auto outcome = report.outcome(static_cast<std::int64_t>(failed));
    std::size_t effect = 2;
    if (outcome == clsolve::solve_outcome::converged)
      effect = largest_flow(lines, failed, &angles[failed * buses]) > rating ? 1 : 0;
    if ((effect == 2) != (lines[failed].to % side == side - 1))
      throw std::runtime_error("only the loss of a spur should make an island");
    ++counts.at(effect);
    picture.line(ends_of(lines[failed]), colours.at(effect), effect == 0 ? 1.5 : 4);
  }
  for (std::size_t effect = 0; effect < 3; ++effect) {
    std::printf("%3d lines: the loss %s\n", counts.at(effect), names.at(effect));
    picture.legend(names.at(effect), colours.at(effect));
  }
  picture.save("outages.svg");
} catch (const std::exception& e) {
  std::cerr << e.what() << '\n';
  return 1;
}
