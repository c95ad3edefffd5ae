#include "accuracy/measurement.hpp"

#include "blas/reductions.hpp"
#include "codegen/accuracy_families.hpp"
#include "codegen/blas_families.hpp"
#include "distributed/sums.hpp"
#include "runtime/transfer.hpp"

#include <bit>

namespace clsolve::detail {

measurement::measurement(executor& exec, const matrix_ref& shape, extent most_matrices,
                         rank_group ranks)
    : exec_(exec),
      ranks_(std::move(ranks)),
      columns_(shape.cols * shape.count),
      groups_(grid_for_sums(exec, shape, 3)),
      parts_(exec, shape.type, most_matrices * columns_ * column_figure::count * groups_.x) {
  // Each of the three maxima halves the group until one item is left.
  const auto group = static_cast<unsigned>(exec.target(shape.type).group(families::vector));
  groups_.barriers +=
      3 * static_cast<extent>(std::bit_width(group)) * ceil_div(shape.cols, groups_.y);
}

extent measurement::add(const matrix_ref& v, const matrix_ref& w, const matrix_ref& b) {
  launch(exec_, {families::vector, v.type}, "measure_columns", groups_,
         {v,
          w,
          b,
          v.rows,
          v.cols,
          {v.type, square_limit(v.type)},
          {v.type, square_shrink(v.type)},
          count_ * columns_ * column_figure::count,
          parts_.memory()});
  return count_++;
}

list<list<column_size>> measurement::read() const {
  const extent each = column_figure::count * groups_.x;
  const list<double> parts =
      download_moduli(exec_, row_range(parts_.ref(), 0, count_ * columns_ * each));
  list<column_size> sizes;
  for (extent k = 0; k < count_ * columns_; ++k) {
    const double norm = norm_from_squares(&parts[k * each], groups_.x, parts_.ref().type);
    const auto most = [&](int figure) {
      const extent first = k * each + figure * groups_.x;
      return std::isnan(norm) ? 0 : std::ranges::max(parts.range(first, first + groups_.x));
    };
    using namespace column_figure;
    sizes.push_back({norm, most(loaded), most(unloaded), most(negative)});
  }
  if (!ranks_.is_alone()) pool(sizes);
  auto all = list<list<column_size>>::filled(count_);
  for (extent k = 0; k < sizes.count(); ++k) {
    const double norm = sizes[k].norm;
    all[k / columns_].push_back(std::isnan(norm) ? column_size{norm, norm, norm, norm} : sizes[k]);
  }
  return all;
}

void measurement::pool(list<column_size>& sizes) const {
  list<double> norms;
  list<double> maxima;
  for (const column_size& size : sizes) {
    norms.push_back(size.norm);
    maxima.insert(maxima.end(), {size.loaded, size.unloaded, size.negative});
  }
  norms = pooled_norms(ranks_, std::move(norms));
  maxima = ranks_.maxima(std::move(maxima));
  for (extent k = 0; k < sizes.count(); ++k)
    sizes[k] = {norms[k], maxima[3 * k], maxima[3 * k + 1], maxima[3 * k + 2]};
}

list<column_size> measure_columns(executor& exec, const matrix_ref& v, const matrix_ref& w,
                                  const matrix_ref& b) {
  measurement one(exec, v, 1);
  one.add(v, w, b);
  return one.read()[0];
}

}  // namespace clsolve::detail
