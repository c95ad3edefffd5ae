#include "bench/peers.hpp"

#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/bicgstab.hpp>
#include <viennacl/linalg/direct_solve.hpp>
#include <viennacl/linalg/ilu.hpp>
#include <viennacl/linalg/lu.hpp>
#include <viennacl/matrix.hpp>

#include <utility>

namespace clsolve::bench {
namespace {

namespace linalg = viennacl::linalg;
using viennacl::column_major;
using viennacl::row_major;

/// Puts ViennaCL on clsolve's own device and queue.
void share_queue(const context& ctx) {
  static bool done = false;
  if (std::exchange(done, true)) return;
  viennacl::ocl::setup_context(0, ctx.handle(), ctx.device().handle(), ctx.queue());
}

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

template <class OrderL, class OrderX>
entrant trsm(const shared<triangular_work<double>>& work) {
  const auto l = std::make_shared<padded_matrix<OrderL>>(work->n, work->n);
  const auto x = std::make_shared<padded_matrix<OrderX>>(work->n, work->count);
  l->write(work->l);
  const auto run = [=] {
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

using sparse_matrix = viennacl::compressed_matrix<double>;

struct sparse_system {
  explicit sparse_system(const sparse_work& work) : b(work.b.size()), x(work.b.size()) {
    a.set(work.a.offsets().data(), work.a.columns().data(), work.a.values().data(), b.size(),
          b.size(), work.a.values().size());
    viennacl::fast_copy(work.b, b);
  }
  std::vector<double> solution() const {
    std::vector<double> values(x.size());
    viennacl::fast_copy(x, values);
    return values;
  }

  sparse_matrix a;
  viennacl::vector<double> b;
  viennacl::vector<double> x;
};

/// ViennaCL stops on the preconditioned residual. So that it does no more work than it must, the
/// first `prepare` finds the loosest tolerance, in steps of 2, that gives the true one.
template <class Preconditioner, class Tag>
entrant bicgstab(const std::string& settings, const shared<sparse_work>& work, Tag tag) {
  const auto s = std::make_shared<sparse_system>(*work);
  const auto tolerance = std::make_shared<double>(0);
  const auto run = [=] {
    const Preconditioner m(s->a, tag);
    s->x = linalg::solve(s->a, s->b, linalg::bicgstab_tag(*tolerance, 1000, 1000), m);
    viennacl::backend::finish();
  };
  const auto is_right = [=] { return work->is_solved_by(s->solution()); };
  const auto prepare = [=] {
    if (*tolerance > 0) return;
    for (*tolerance = 2 * sparse_work::tolerance; *tolerance > 1e-10; *tolerance /= 2) {
      run();
      if (is_right()) return;
    }
  };
  return {settings, prepare, run, is_right};
}

}  // namespace

peer viennacl_trsm(const context& ctx, const shared<triangular_work<double>>& work) {
  share_queue(ctx);
  return {"viennacl",
          {trsm<row_major, row_major>(work), trsm<row_major, column_major>(work),
           trsm<column_major, row_major>(work), trsm<column_major, column_major>(work)}};
}

peer viennacl_trsv(const context& ctx, const shared<triangular_work<double>>& work, bool wait) {
  share_queue(ctx);
  return {"viennacl", {trsv<row_major>(work, wait), trsv<column_major>(work, wait)}};
}

peer viennacl_lu(const context& ctx, const shared<lu_work<double>>& work) {
  share_queue(ctx);
  return {"viennacl", {lu<row_major>(work), lu<column_major>(work)}};
}

peer viennacl_bicgstab(const context& ctx, const shared<sparse_work>& work) {
  share_queue(ctx);
  using exact = linalg::ilu0_precond<sparse_matrix>;
  using chow_patel = linalg::chow_patel_ilu_precond<sparse_matrix>;
  return {"viennacl",
          {bicgstab<exact>("ILU0 on the host", work, linalg::ilu0_tag(false)),
           bicgstab<exact>("ILU0 by levels", work, linalg::ilu0_tag(true)),
           bicgstab<chow_patel>("Chow-Patel ILU", work, linalg::chow_patel_tag())}};
}

}  // namespace clsolve::bench
