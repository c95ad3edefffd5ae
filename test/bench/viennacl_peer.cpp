#include "bench/peers.hpp"

#include <clsolve/viennacl.hpp>

#include <viennacl/linalg/direct_solve.hpp>
#include <viennacl/linalg/lu.hpp>
#include <viennacl/matrix.hpp>

#include <utility>

namespace clsolve::bench {
namespace {

namespace linalg = viennacl::linalg;
using viennacl::column_major;
using viennacl::row_major;

template <class Order>
class padded_matrix {
 public:
  padded_matrix(std::size_t rows, std::size_t cols) : matrix(rows, cols) {}

  void write(const std::vector<double>& values) {
    std::vector<double> padded(matrix.internal_size());
    for_each([&](std::size_t plain, std::size_t at) { padded[at] = values[plain]; });
    viennacl::backend::memory_write(matrix.handle(), 0, padded.size() * sizeof(double),
                                    padded.data());
  }
  std::vector<double> read() const {
    std::vector<double> padded(matrix.internal_size());
    viennacl::fast_copy(matrix, padded.data());
    std::vector<double> values(matrix.size1() * matrix.size2());
    for_each([&](std::size_t plain, std::size_t at) { values[plain] = padded[at]; });
    return values;
  }
  static std::string order() {
    return std::is_same_v<Order, row_major> ? "row-major" : "column-major";
  }

  viennacl::matrix<double, Order> matrix;

 private:
  void for_each(const auto& visit) const {
    for (std::size_t j = 0; j < matrix.size2(); ++j)
      for (std::size_t i = 0; i < matrix.size1(); ++i)
        visit(i + j * matrix.size1(),
              Order::mem_index(i, j, matrix.internal_size1(), matrix.internal_size2()));
  }
};

template <class OrderL, class OrderX, bool Adapted = false>
entrant trsm(const shared<triangular_work<double>>& work) {
  const auto l = std::make_shared<padded_matrix<OrderL>>(work->n, work->n);
  const auto x = std::make_shared<padded_matrix<OrderX>>(work->n, work->count);
  l->write(work->l);
  const auto run = [=] {
    if constexpr (Adapted)
      vcl::inplace_solve(l->matrix, x->matrix, linalg::lower_tag());
    else
      linalg::inplace_solve(l->matrix, x->matrix, linalg::lower_tag());
    viennacl::backend::finish();
  };
  return {l->order() + " L, " + x->order() + " B", [=] { x->write(work->b); }, run,
          [=] { return work->is_solved_by(x->read()); }};
}

/// Solves for each column of B as a vector. With `wait` false, only the enqueueing is timed.
template <class Order>
entrant trsv(const shared<triangular_work<double>>& work, bool wait) {
  const auto l = std::make_shared<padded_matrix<Order>>(work->n, work->n);
  const auto x = std::make_shared<std::vector<viennacl::vector<double>>>();
  l->write(work->l);
  const auto prepare = [=] {
    x->resize(work->count, viennacl::vector<double>(work->n));
    for (int64_t j = 0; j < work->count; ++j)
      viennacl::fast_copy(work->b.begin() + j * work->n, work->b.begin() + (j + 1) * work->n,
                          (*x)[j].begin());
  };
  const auto run = [=] {
    for (auto& column : *x) linalg::inplace_solve(l->matrix, column, linalg::lower_tag());
    if (wait) viennacl::backend::finish();
  };
  const auto is_right = [=] {
    std::vector<double> values(work->b.size());
    for (int64_t j = 0; j < work->count; ++j)
      viennacl::fast_copy((*x)[j].begin(), (*x)[j].end(), values.begin() + j * work->n);
    return work->is_solved_by(values);
  };
  return {l->order(), prepare, run, is_right};
}

template <class Order>
entrant lu(const shared<lu_work<double>>& work) {
  const auto a = std::make_shared<padded_matrix<Order>>(work->n, work->n);
  const auto run = [=] {
    linalg::lu_factorize(a->matrix);
    viennacl::backend::finish();
  };
  return {a->order() + ", no pivoting", [=] { a->write(work->a.values()); }, run,
          [=] { return work->is_factored_by(a->read(), {}, 0); }};
}

}  // namespace

void share_queue_with_viennacl(const context& ctx) {
  static bool done = false;
  if (std::exchange(done, true)) return;
  viennacl::ocl::setup_context(0, ctx.handle(), ctx.device().handle(), ctx.queue());
}

peer viennacl_trsm(const context& ctx, const shared<triangular_work<double>>& work) {
  share_queue_with_viennacl(ctx);
  return {"viennacl",
          {trsm<row_major, row_major>(work), trsm<row_major, column_major>(work),
           trsm<column_major, row_major>(work), trsm<column_major, column_major>(work)}};
}

entrant adapter_trsm(const context& ctx, const shared<triangular_work<double>>& work) {
  share_queue_with_viennacl(ctx);
  return trsm<row_major, row_major, true>(work);
}

peer viennacl_trsv(const context& ctx, const shared<triangular_work<double>>& work, bool wait) {
  share_queue_with_viennacl(ctx);
  return {"viennacl", {trsv<row_major>(work, wait), trsv<column_major>(work, wait)}};
}

peer viennacl_lu(const context& ctx, const shared<lu_work<double>>& work) {
  share_queue_with_viennacl(ctx);
  return {"viennacl", {lu<row_major>(work), lu<column_major>(work)}};
}

}  // namespace clsolve::bench
