#include "bench/cuda/device.hpp"
#include "bench/cuda/module.hpp"

// cuSPARSE has deprecated csrilu02, and has nothing in its place.
#define DISABLE_CUSPARSE_DEPRECATED
#include <cusparse.h>

#include <deque>

namespace clsolve::bench {
namespace {

constexpr auto sparse = handle<cusparseHandle_t, cusparseCreate>;
constexpr auto general = handle<cusparseMatDescr_t, cusparseCreateMatDescr>;

/// Owns what `create` makes.
template <class Handle>
auto owned(auto create, auto destroy, auto... arguments) {
  Handle made = nullptr;
  check(create(&made, arguments...));
  return std::shared_ptr<std::remove_pointer_t<Handle>>(made, destroy);
}

auto dense_vector(const cuda_array<double>& values, int64_t size) {
  return owned<cusparseDnVecDescr_t>(cusparseCreateDnVec, cusparseDestroyDnVec, size, values.data(),
                                     CUDA_R_64F);
}

struct cuda_system {
  explicit cuda_system(const operator_work& work)
      : n(static_cast<int>(work.a.rows())),
        entries(static_cast<int>(work.a.values().size())),
        offsets(work.a.offsets()),
        columns(work.a.columns()),
        values(work.a.values()),
        x(work.b),
        y(work.b) {}

  int n;
  int entries;
  cuda_array<int> offsets;
  cuda_array<int> columns;
  cuda_array<double> values;
  cuda_array<double> x;
  cuda_array<double> y;
};

struct cuda_triangle {
  std::function<void()> solve;
  /// The analysis may keep values of its own, so it has to be told of new ones.
  std::function<void()> update;
};

/// Analyses one of ILU0's triangles.
cuda_triangle analysed(const cuda_system& s, bool upper) {
  const auto t = owned<cusparseSpMatDescr_t>(
      cusparseCreateCsr, cusparseDestroySpMat, s.n, s.n, s.entries, s.offsets.data(),
      s.columns.data(), s.values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
      CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
  auto side = upper ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER;
  auto diagonal = upper ? CUSPARSE_DIAG_TYPE_NON_UNIT : CUSPARSE_DIAG_TYPE_UNIT;
  check(cusparseSpMatSetAttribute(t.get(), CUSPARSE_SPMAT_FILL_MODE, &side, sizeof side));
  check(cusparseSpMatSetAttribute(t.get(), CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof diagonal));
  const auto from = dense_vector(upper ? s.y : s.x, s.n);
  const auto to = dense_vector(upper ? s.x : s.y, s.n);
  const auto plan = owned<cusparseSpSVDescr_t>(cusparseSpSV_createDescr, cusparseSpSV_destroyDescr);
  const auto call = [=](auto function, auto... more) {
    const double one = 1;
    check(function(sparse(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, t.get(), from.get(), to.get(),
                   CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, plan.get(), more...));
  };
  std::size_t bytes = 0;
  call(cusparseSpSV_bufferSize, &bytes);
  const cuda_array<char> room(bytes);
  call(cusparseSpSV_analysis, room.data());
  const auto update = [=, values = s.values] {
#if CUSPARSE_VERSION >= 12101
    check(cusparseSpSV_updateMatrix(sparse(), plan.get(), values.data(),
                                    CUSPARSE_SPSV_UPDATE_GENERAL));
#else
    call(cusparseSpSV_analysis, room.data());
#endif
  };
  return {[call, room] { call(cusparseSpSV_solve); }, update};
}

class cuda_ilu {
 public:
  explicit cuda_ilu(const cuda_system& s) : s_(s), room_(room_needed()) {
    call(cusparseDcsrilu02_analysis, CUSPARSE_SOLVE_POLICY_USE_LEVEL, room_.data());
    factor();
    lower_ = analysed(s, false);
    upper_ = analysed(s, true);
  }

  void refresh() const {
    factor();
    lower_.update();
    upper_.update();
  }
  void apply() const {
    lower_.solve();
    upper_.solve();
  }

 private:
  void factor() const { call(cusparseDcsrilu02, CUSPARSE_SOLVE_POLICY_USE_LEVEL, room_.data()); }
  template <class Function, class... More>
  void call(Function function, More... more) const {
    check(function(sparse(), s_.n, s_.entries, general(), s_.values.data(), s_.offsets.data(),
                   s_.columns.data(), info_.get(), more...));
  }
  std::size_t room_needed() const {
    int bytes = 0;
    call(cusparseDcsrilu02_bufferSize, &bytes);
    return bytes;
  }

  const cuda_system& s_;
  std::shared_ptr<csrilu02Info> info_ =
      owned<csrilu02Info_t>(cusparseCreateCsrilu02Info, cusparseDestroyCsrilu02Info);
  cuda_array<char> room_;
  cuda_triangle lower_;
  cuda_triangle upper_;
};

}  // namespace

entrant cusparse_ilu0_entrant(const shared<operator_work>& work, ilu_step step) {
  const auto s = std::make_shared<cuda_system>(*work);
  const auto m = std::make_shared<std::deque<cuda_ilu>>();
  m->emplace_back(*s);
  const auto prepare = [=] {
    if (step == ilu_step::setup) m->clear();
    if (step == ilu_step::refresh) {
      s->values.write(work->earlier_values());
      m->front().refresh();
    }
    if (step != ilu_step::apply) s->values.write(work->a.values());
    s->x.write(work->b);
  };
  const auto run = [=] {
    if (step == ilu_step::setup) m->emplace_back(*s);
    if (step == ilu_step::refresh) m->front().refresh();
    if (step == ilu_step::apply) m->front().apply();
    check(cudaDeviceSynchronize());
  };
  const auto is_right = [=] {
    if (m->empty()) return false;
    if (step != ilu_step::apply) m->front().apply();
    return work->gives(s->x.read());
  };
  return {"csrilu02 and SpSV", prepare, run, is_right};
}

entrant cusparse_sort_entrant(const shared<sort_work>& work) {
  const int entries = work->offsets.back();
  const cuda_array<int> offsets(work->offsets);
  const cuda_array<int> columns(work->columns);
  const cuda_array<int> origins(entries);
  const cuda_array<double> values(work->values);
  const cuda_array<double> moved(entries);
  std::size_t bytes = 0;
  check(cusparseXcsrsort_bufferSizeExt(sparse(), work->n, work->n, entries, offsets.data(),
                                       columns.data(), &bytes));
  const cuda_array<char> room(bytes);
  const auto from = dense_vector(values, entries);
  const auto to = owned<cusparseSpVecDescr_t>(
      cusparseCreateSpVec, cusparseDestroySpVec, entries, entries, origins.data(), moved.data(),
      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
  const auto prepare = [=] {
    columns.write(work->columns);
    values.write(work->values);
    moved.write(work->values);
  };
  const auto run = [=] {
    check(cusparseCreateIdentityPermutation(sparse(), entries, origins.data()));
    check(cusparseXcsrsort(sparse(), work->n, work->n, entries, general(), offsets.data(),
                           columns.data(), origins.data(), room.data()));
    check(cusparseGather(sparse(), from.get(), to.get()));
    check(cudaDeviceSynchronize());
  };
  return {"csrsort", prepare, run,
          [=] { return work->is_sorted_by(columns.read(), moved.read()); }};
}

}  // namespace clsolve::bench
