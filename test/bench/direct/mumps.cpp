#include "bench/direct/contender.hpp"

#include <dmumps_c.h>
#include <zmumps_c.h>

namespace clsolve::bench {
namespace {

template <class T>
class mumps_contender final : public contender<T> {
 public:
  mumps_contender(const direct_problem<T>& p, int ordering) {
    constexpr int whole_world = -987654;
    p.part.for_each([&](std::int64_t i, std::int64_t j, const T& /*value*/) {
      rows_.push_back(static_cast<int>(i + 1));
      columns_.push_back(static_cast<int>(j + 1));
    });
    state_.par = 1;
    state_.sym = static_cast<int>(p.kind);
    state_.comm_fortran = whole_world;
    run(-1);
    control(1) = control(2) = control(3) = control(4) = 0;
    control(7) = ordering;
    state_.n = static_cast<int>(p.a.rows());
    state_.nnz = std::ssize(rows_);
    state_.irn = rows_.data();
    state_.jcn = columns_.data();
    state_.a = as_numbers(const_cast<T*>(p.part.values().data()));
    run(1);
    factor_again();
  }
  ~mumps_contender() override { call(-2); }

  /// Delayed pivots can need more room than the analysis foresaw.
  void factor_again() override {
    constexpr int too_little_room = -9;
    while (call(2) == too_little_room) control(14) *= 2;
    check();
  }
  void solve(const std::vector<T>& b, std::vector<T>& x) override {
    x = b;
    state_.rhs = as_numbers(x.data());
    state_.lrhs = state_.n;
    state_.nrhs = static_cast<int>(b.size()) / state_.n;
    run(3);
  }

 private:
  using state = std::conditional_t<std::is_floating_point_v<T>, DMUMPS_STRUC_C, ZMUMPS_STRUC_C>;

  static auto as_numbers(T* values) { return reinterpret_cast<decltype(state::a)>(values); }
  int& control(int number) { return state_.icntl[number - 1]; }

  int call(int job) {
    state_.job = job;
    if constexpr (std::is_floating_point_v<T>) {
      dmumps_c(&state_);
    } else {
      zmumps_c(&state_);
    }
    return state_.infog[0];
  }
  void check() const {
    if (state_.infog[0] < 0)
      throw std::runtime_error("MUMPS's status is " + std::to_string(state_.infog[0]));
  }
  void run(int job) {
    call(job);
    check();
  }

  std::vector<int> rows_;
  std::vector<int> columns_;
  state state_{};
};

}  // namespace

template <class T>
contender_ref<T> make_mumps(const direct_problem<T>& p, int setting) {
  return std::make_unique<mumps_contender<T>>(p, setting);
}
CLSOLVE_INSTANTIATE_CONTENDER(make_mumps)

}  // namespace clsolve::bench
