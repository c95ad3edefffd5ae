#include <clsolve/block_factors.hpp>

#include "blas/vector.hpp"
#include "codegen/block_families.hpp"
#include "precond/factors.hpp"
#include "sparse/check_csr.hpp"

namespace clsolve::detail {
namespace {

/// The lower triangle, with each entry above the diagonal taken from its mirror image.
pattern mirrored_with_sources(const pattern& a) {
  pattern whole = mirror_lower(a);
  const pattern flipped = transposed(whole);
  for (std::int32_t row = 0; row < whole.size(); ++row)
    for (std::int32_t e = whole.diagonals[row] + 1; e < whole.offsets[row + 1]; ++e)
      whole.sources[e] = flipped.sources[e];
  return whole;
}

analysis analyse_blocks(executor& exec, const bsr_ref& a, block_factorization kind) {
  pattern blocks = read_pattern(exec, a.blocks);
  if (kind == block_factorization::jacobi) blocks = diagonal_part(blocks);
  if (kind == block_factorization::ic) blocks = mirrored_with_sources(blocks);
  return analyse_on_host(exec, a.blocks.values.type, blocks,
                         {triangle_side::lower, triangle_side::upper}, a.size * a.size);
}

/// See block_ilu.cl. Block Jacobi is the case in which both triangles are empty.
class block_factors final : public operator_base {
 public:
  block_factors(executor& exec, const bsr_ref& a, block_factorization kind)
      : operator_base(a.blocks.rows * a.size, a.blocks.rows * a.size, exec.shared_from_this()),
        key_(block_key(families::block_factors, a.blocks.values.type, a.size)),
        size_(a.size),
        given_values_(a.blocks.values.rows),
        row_major_(a.order == layout::row_major),
        hermitian_(kind == block_factorization::ic),
        analysed_(analyse_blocks(exec, a, kind)),
        inverses_(exec, key_.scalar, rows() * size_),
        pivots_(exec, key_.scalar, rows()),
        fault_code_(exec, element_type::uint32, 1) {
    if (analysed_.first_missing_diagonal)
      missing_ = {pivot_fault::missing_diagonal, *analysed_.first_missing_diagonal * size_};
    refactor(a.blocks.values);
  }

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    const bool direct = is_contiguous(b) && is_contiguous(x) && !b.conjugated && !x.conjugated;
    const scratch copy(exec, x.type, direct ? 0 : x.rows);
    for (extent j = 0; j < b.cols; ++j) {
      const matrix_ref from = col_range(b, j, 1);
      const matrix_ref to = col_range(x, j, 1);
      if (!direct) assign(exec, from, copy.ref());
      solve(exec, direct ? from : copy.ref(), direct ? to : copy.ref());
      if (!direct) assign(exec, copy.ref(), to);
    }
  }
  bool works_in_place() const override { return true; }
  operator_ref transposed() override {
    return hermitian_ ? conjugated(shared_from_this()) : operator_base::transposed();
  }

  void refresh(const matrix_ref& values) override {
    check_values(*owner(), values, given_values_);
    first_fault_.reset();
    analysed_.triangles[0].factor(*owner(), key_, "block_ilu", analysed_.triangles[1].arguments(),
                                  analysed_.origin.arguments(), argument::array(values), row_major_,
                                  hermitian_, argument(key_.scalar, shift_), inverses_, pivots_);
  }
  void refactor(const matrix_ref& values) override {
    check_values(*owner(), values, given_values_);
    shift_ = 0;
    refresh(values);
    if (!hermitian_) return;
    while (first_fault().fault == pivot_fault::not_positive && raise_shift(shift_, rows()))
      refresh(values);
  }

  pivot_finding first_fault() override {
    if (!first_fault_)
      first_fault_ = earlier_of(
          missing_, find_bad_pivot(*owner(), pivots_.ref(), finite_fault(), fault_code_));
    return *first_fault_;
  }
  pivot_status status() override {
    return status_of_pivots(*owner(), pivots_.ref(), finite_fault(), missing_);
  }
  operator_notes notes() const override {
    return {.shift = hermitian_ ? std::optional(shift_) : std::nullopt};
  }
  extent bytes() const override {
    return analysed_.origin.bytes() + analysed_.triangles[0].bytes() +
           analysed_.triangles[1].bytes() + bytes_of(inverses_) + bytes_of(pivots_);
  }
  double work() const override {
    return static_cast<double>(inverses_.ref().rows + analysed_.triangles[0].values().rows +
                               analysed_.triangles[1].values().rows);
  }

 private:
  pivot_fault finite_fault() const {
    return hermitian_ ? pivot_fault::not_positive : pivot_fault::zero_pivot;
  }

  void solve(executor& exec, const matrix_ref& b, const matrix_ref& x) const {
    launch_loop(exec, key_, "apply_inverses", exec.target(x.type).cpu() ? rows() : rows() / size_,
                {rows() / size_, inverses_, argument::array(b), argument::array(x)});
    for (const sparse_triangle& t : analysed_.triangles)
      if (!t.values().empty()) t.substitute(exec, key_, "block_sptrsv", argument::array(x));
  }

  program_key key_;
  extent size_;
  extent given_values_;
  bool row_major_;
  bool hermitian_;
  analysis analysed_;
  device_array inverses_;
  /// Those of the blocks' own elimination, for the status.
  device_array pivots_;
  device_array fault_code_;
  pivot_finding missing_;
  std::optional<pivot_finding> first_fault_;
  double shift_ = 0;
};

}  // namespace

operator_ref make_block_factors(executor& exec, const bsr_ref& a, block_factorization kind) {
  return std::make_shared<block_factors>(exec, a, kind);
}

}  // namespace clsolve::detail
