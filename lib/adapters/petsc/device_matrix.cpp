#include "device_matrix.hpp"

#include "guarded.hpp"
#include "rows.hpp"

#include <petsc/private/petscimpl.h>

namespace clsolve::petsc {
namespace {

/// A sequential matrix's arrays, with indices of 32 bits.
class narrow_rows {
 public:
  explicit narrow_rows(Mat a) : lent_(a) {
    if (lent_.values().size() > std::numeric_limits<std::int32_t>::max())
      throw error(error_code::unsupported, "a rank has too many entries");
  }

  const lent_rows& lent() const { return lent_; }
  detail::host_rows arrays() {
    return {narrowed(lent_.offsets(), offsets_), narrowed(lent_.columns(), columns_),
            lent_.values().data()};
  }

 private:
  template <class Index>
  static const std::int32_t* narrowed(std::span<const Index> given,
                                      std::vector<std::int32_t>& copy) {
    if constexpr (std::is_same_v<Index, std::int32_t>) {
      return given.data();
    } else {
      copy.assign(given.begin(), given.end());
      return copy.data();
    }
  }

  lent_rows lent_;
  std::vector<std::int32_t> offsets_;
  std::vector<std::int32_t> columns_;
};

/// A rank's rows as PETSc has them, for as long as this lives.
class rank_rows {
 public:
  explicit rank_rows(Mat a) {
    Mat own = a;
    Mat others = nullptr;
    const PetscInt* ghosts = nullptr;
    if (has_type(a, MATMPIAIJ)) must(MatMPIAIJGetSeqAIJ(a, &own, &others, &ghosts));
    split_.type = detail::element_type_of<PetscScalar>();
    split_.own = own_.emplace(own).arrays();
    split_.rows = own_->lent().size();
    pattern_ = own_->lent().hash_of_pattern();
    if (others == nullptr) return;

    PetscInt count = 0;
    const PetscInt* starts = nullptr;
    must(MatGetSize(others, nullptr, &count));
    must(MatGetOwnershipRangesColumn(a, &starts));
    split_.others = others_.emplace(others).arrays();
    const std::span columns(ghosts, ghosts + count);
    pattern_ =
        31 * (31 * pattern_ + others_->lent().hash_of_pattern()) + lent_rows::hash_of(columns);
    for (std::int32_t owner = 0; const PetscInt column : columns) {
      while (column >= starts[owner + 1]) ++owner;
      split_.ghosts.push_back({owner, static_cast<std::int32_t>(column - starts[owner])});
    }
  }

  detail::split_rows& split() { return split_; }
  std::size_t pattern() const { return pattern_; }

 private:
  std::optional<narrow_rows> own_;
  std::optional<narrow_rows> others_;
  detail::split_rows split_;
  std::size_t pattern_ = 0;
};

}  // namespace

matrix_version version_of(Mat a) { return {object(a)->id, object(a)->state}; }

bool device_matrix::take(Mat a, const context& ctx, const detail::rank_group& ranks,
                         std::optional<int> block_size) {
  require_square_aij(a);
  rank_rows rows(a);
  rows.split().block_size = block_size;
  const bool is_new = ranks.any(!product_ || pattern_ != rows.pattern() || queue_ != ctx.queue());
  if (is_new) {
    product_.reset();
    product_ = detail::distributed_matrix(ctx.executor(), ranks, rows.split());
  } else {
    detail::write_values(product_, rows.split());
  }
  pattern_ = rows.pattern();
  queue_ = ctx.queue();
  version_ = version_of(a);
  is_transposed_ = false;
  return is_new;
}

void device_matrix::take_transpose(Mat a, const context& ctx, const detail::rank_group& ranks) {
  const shared<Mat> transpose(
      [&](Mat* place) { return MatTranspose(a, MAT_INITIAL_MATRIX, place); }, MatDestroy);
  take(transpose, ctx, ranks, 1);
  version_ = version_of(a);
  is_transposed_ = true;
}

bool device_matrix::holds(Mat a, bool transposed, const context& ctx,
                          const detail::rank_group& ranks) const {
  return !ranks.any(!product_ || version_ != version_of(a) || is_transposed_ != transposed ||
                    queue_ != ctx.queue());
}

}  // namespace clsolve::petsc
