#include "support/meshes.hpp"
#include "support/scaled_system.hpp"

#include <numeric>

// Systems whose residual can hide a large error, and which are large enough that the solver
// iterates. Their coefficients and solutions have so few bits that b is exact.

namespace clsolve::test {
namespace {

/// Diffusion on a box of cells. Blocks of them hang on the rest by weak links, or conduct better.
template <class T>
class box_maker {
 public:
  box_maker(random_source& random, int number) : random_(random), kind_(number % 4) {
    for (extent k = 0, count = kind_ == 3 ? 0 : 1 + random.below(4); k < count; ++k) {
      block& b = blocks_.emplace_back();
      for (int d = 0; d < 3; ++d) {
        b.first.at(d) = kind_ == 1 && d > 0 ? 0 : random.below(side - 2);
        b.last.at(d) = kind_ == 1 && d > 0 ? side : b.first.at(d) + 1 + random.below(side / 2);
      }
    }
  }

  /// Each call gives other values in the same pattern.
  host_matrix<T> matrix() {
    const double weak = std::ldexp(1.0, -static_cast<int>(random_.below(weakest)));
    const double wind = random_.below(3) == 0 ? 0.25 : 0;
    assembly a(cells);
    for (extent i = 0; i < cells; ++i) {
      if (i % side == 0) a.add(i, i, kind_ == 3 ? weak : 1);
      for (const extent step : {extent{1}, side, side * side}) {
        if (i / step % side == 0) continue;
        const bool is_weak =
            kind_ == 2 ? block_of(i) + block_of(i - step) == 0 : block_of(i) != block_of(i - step);
        const double weight = is_weak ? weak : 1;
        a.join(i, i - step, weight);
        a.add(i, i, wind * weight);
        a.add(i, i - step, -wind * weight);
      }
    }
    return a.matrix<T>();
  }

  /// A level for each block, with a little roughness.
  std::vector<T> solution() {
    std::vector<extent> levels(blocks_.size() + 1);
    for (extent& level : levels) level = 4 * random_.below(4);
    std::vector<T> x;
    for (extent i = 0; i < cells; ++i)
      x.push_back(static_cast<T>(levels[block_of(i)] + random_.below(4)));
    return x;
  }

  static constexpr extent side = 22;
  static constexpr extent cells = side * side * side;

 private:
  struct block {
    std::array<extent, 3> first;
    std::array<extent, 3> last;
  };
  static constexpr int weakest = sizeof(T) == 4 ? 14 : 40;

  /// Counted from 1, or 0 for none.
  extent block_of(extent cell) const {
    const std::array at{cell % side, cell / side % side, cell / side / side};
    const auto found = std::ranges::find_if(blocks_, [&](const block& b) {
      return std::ranges::all_of(std::array{0, 1, 2}, [&](int d) {
        return at.at(d) >= b.first.at(d) && at.at(d) < b.last.at(d);
      });
    });
    return found == blocks_.end() ? 0 : found - blocks_.begin() + 1;
  }

  random_source& random_;
  int kind_;
  std::vector<block> blocks_;
};

/// Rows times powers of two that grow along the box, in their own order or in a random one.
template <class T>
class row_changes {
 public:
  row_changes(random_source& random, extent n)
      : order_(n), widest_(random.below(3) == 0 ? 5 * sizeof(T) : 0) {
    std::iota(order_.begin(), order_.end(), 0);
    if (random.below(6) > 0) return;
    for (extent i = n - 1; i > 0; --i) std::swap(order_[i], order_[random.below(i + 1)]);
  }

  host_matrix<T> of(const host_matrix<T>& a) const {
    std::vector<triplet<T>> entries;
    a.for_each([&](extent i, extent j, T value) {
      entries.push_back({order_[i], static_cast<std::int32_t>(j),
                         std::ldexp(value, static_cast<int>(widest_ * i / a.rows()))});
    });
    return host_matrix<T>::sparse(a.rows(), a.cols(), entries);
  }

 private:
  std::vector<std::int32_t> order_;
  extent widest_;
};

struct tally {
  int iterated = 0;
  int solved = 0;
  int too_small = 0;
};

/// A solve from zero, one from that x for other levels, and one with new values.
template <class T>
void check_a_sequence(const context& ctx, random_source& random, int number, tally& seen) {
  const double limit = sizeof(T) == 4 ? 1e-2 : 1e-5;
  box_maker<T> box(random, number);
  const row_changes<T> changes(random, box.cells);
  // No factors fit in this, on any device.
  solver<T> made(ctx, changes.of(box.matrix()), {.memory_limit = extent{1400000} * sizeof(T)});
  std::vector<T> x;
  std::vector<T> right = box.solution();
  for (int step = 0; step < 3; ++step) {
    if (step == 1) right = box.solution();
    if (step == 2) made.refresh(changes.of(box.matrix()));
    const solver_report report = made.solve(times(made.matrix(), right), x,
                                            {.max_iterations = 400, .use_initial_guess = step > 0});
    BOOST_TEST_INFO_SCOPE("system " << number << ", step " << step << ": " << report.message());
    seen.iterated += report.attempts().back().method() != solver_method::direct ? 1 : 0;
    if (!report.ok() || report.nullity() > 0) continue;
    const auto error = static_cast<double>(problems::largest(problems::difference(x, right)) /
                                           problems::largest(right));
    BOOST_TEST(error <= 10 * limit);
    BOOST_TEST(error <= report.error_bound().value_or(HUGE_VAL));
    ++seen.solved;
    seen.too_small += 10 * report.forward_error().value_or(0) < error ? 1 : 0;
  }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(hidden_errors, on_device)

BOOST_AUTO_TEST_CASE(no_wrong_x_is_called_solved) {
  if (!device_has<double>()) return;
  tally seen;
  for (int number = 0; number < 171; ++number)
    (number % 3 == 0 ? check_a_sequence<float> : check_a_sequence<double>)(ctx, random, number,
                                                                           seen);
  BOOST_TEST_MESSAGE(seen.iterated << " iterated, " << seen.solved << " were solved, and "
                                   << seen.too_small << " estimates were too small");
  BOOST_TEST(seen.iterated >= 500);
  // About a tenth are too near to singular for an iteration, and rounding decides which.
  BOOST_TEST(seen.solved >= seen.iterated * 7 / 8);
  BOOST_TEST(seen.too_small < seen.solved / 200.0);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
