#include "operator/blocked.hpp"

#include "sparse/bsr.hpp"
#include "sparse/packed_pattern.hpp"
#include "sparse/spgemm.hpp"

namespace clsolve::detail {
namespace {

/// The patterns of a matrix and of its blocks.
struct block_conversion {
  packed_pattern given;
  packed_pattern blocks;
  int size;
};

void give_values(executor& exec, const csr_ref& a, plain_csr& blocks, int size) {
  blocks.borrow_values(exec, a.values.type, extent{size} * size);
  fill_blocks(exec, a, blocks, size);
}

class blocked_operator final : public operator_wrapper {
 public:
  blocked_operator(const operator_ref& inner, std::shared_ptr<const block_conversion> conversion)
      : operator_wrapper(inner), conversion_(std::move(conversion)) {}

  void refresh(const matrix_ref& values) override { inner()->refresh(blocks_of(values).values); }
  void refactor(const matrix_ref& values) override { inner()->refactor(blocks_of(values).values); }
  operator_ref transposed() override {
    return std::make_shared<blocked_operator>(inner()->transposed(), conversion_);
  }
  extent bytes() const override {
    return inner()->bytes() + conversion_->given.bytes() + conversion_->blocks.bytes();
  }

 private:
  plain_csr blocks_of(const matrix_ref& values) const {
    executor& exec = *owner();
    check_values(exec, values, conversion_->given.entries());
    plain_csr a = conversion_->given.unpacked(exec);
    a.values = values;
    plain_csr blocks = conversion_->blocks.unpacked(exec);
    give_values(exec, a, blocks, conversion_->size);
    return blocks;
  }

  std::shared_ptr<const block_conversion> conversion_;
};

}  // namespace

operator_ref made_from_blocks(executor& exec, const csr_ref& a, int size,
                              const std::function<operator_ref(const bsr_ref&)>& make) {
  check_arrays(exec, a);
  check_block_size(size, 2, a);
  const passing_workspace temporaries(exec);
  const plain_csr given(exec, a);
  plain_csr blocks = block_pattern(exec, given, size);
  give_values(exec, given, blocks, size);
  return std::make_shared<blocked_operator>(
      make({blocks, size}), std::make_shared<block_conversion>(packed_pattern(exec, given),
                                                               packed_pattern(exec, blocks), size));
}

}  // namespace clsolve::detail
