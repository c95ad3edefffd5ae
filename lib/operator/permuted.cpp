#include "operator/permuted.hpp"

#include "blas/vector.hpp"
#include "runtime/transfer.hpp"

namespace clsolve::detail {
namespace {

/// A `row_map` with its copy on the device.
struct device_row_map : row_map {
  device_row_map(executor& exec, element_type type, row_map map)
      : row_map(std::move(map)),
        device_order(device_copy(exec, order)),
        device_scales(device_copy(exec, type, scales)) {}

  void apply(executor& exec, const matrix_ref& x, const matrix_ref& y) const {
    permute(exec, device_order, device_scales, x, y);
  }
  extent bytes() const { return bytes_of(device_order) + bytes_of(device_scales); }

  device_array device_order;
  device_array device_scales;
};

class permuted_operator final : public operator_wrapper {
 public:
  permuted_operator(executor& exec, element_type type, const operator_ref& inner, row_map before,
                    row_map after)
      : operator_wrapper(inner, exec.shared_from_this()),
        type_(type),
        before_(exec, type, std::move(before)),
        after_(exec, type, std::move(after)) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    if (before_.is_identity()) return apply_rest(exec, b, x, false);
    const scratch mapped(exec, type_, b.rows, b.cols);
    before_.apply(exec, b, mapped.ref());
    apply_rest(exec, mapped.ref(), x, true);
  }
  bool works_in_place() const override {
    return !before_.is_identity() || inner()->works_in_place();
  }

  operator_ref transposed() override {
    return permuted(*owner(), type_, inner()->transposed(), after_.transposed(),
                    before_.transposed());
  }

  pivot_finding first_fault() override {
    pivot_finding found = inner()->first_fault();
    if (found.row >= 0 && !before_.order.empty()) found.row = before_.order[found.row];
    return found;
  }
  pivot_status status() override {
    return pivot_status(std::make_shared<pivot_record>(first_fault()));
  }

  extent bytes() const override { return inner()->bytes() + before_.bytes() + after_.bytes(); }
  double work() const override { return inner()->work() + 2 * static_cast<double>(rows()); }

 private:
  /// Applies the inner operator and then the map after it.
  void apply_rest(executor& exec, const matrix_ref& b, const matrix_ref& x,
                  bool may_overwrite_b) const {
    const auto by_way_of = [&](const matrix_ref& between) {
      inner()->apply(exec, b, between);
      if (!after_.is_identity()) after_.apply(exec, between, x);
    };
    // Only a scaling can be done in place.
    if (after_.order.empty()) return by_way_of(x);
    if (may_overwrite_b && inner()->works_in_place()) return by_way_of(b);
    by_way_of(scratch(exec, type_, x.rows, x.cols).ref());
  }

  element_type type_;
  device_row_map before_;
  device_row_map after_;
};

class reordered_values final : public operator_wrapper {
 public:
  struct arrays {
    extent given_entries;
    device_array sources;
    device_array values;
  };

  reordered_values(const operator_ref& inner, std::shared_ptr<const arrays> shared)
      : operator_wrapper(inner), arrays_(std::move(shared)) {}

  void refresh(const matrix_ref& values) override { inner()->refresh(reordered(values)); }
  void refactor(const matrix_ref& values) override { inner()->refactor(reordered(values)); }
  operator_ref transposed() override {
    return std::make_shared<reordered_values>(inner()->transposed(), arrays_);
  }
  extent bytes() const override {
    return inner()->bytes() + bytes_of(arrays_->sources) + bytes_of(arrays_->values);
  }

 private:
  const matrix_ref& reordered(const matrix_ref& values) const {
    const matrix_ref& result = arrays_->values.ref();
    check_values(*owner(), values, arrays_->given_entries);
    if (!result.empty()) permute(*owner(), arrays_->sources, {}, values, result);
    return result;
  }

  std::shared_ptr<const arrays> arrays_;
};

}  // namespace

row_map row_map::transposed() const {
  if (order.empty()) return *this;
  row_map result{inverse_of(order), scales};
  for (std::int32_t i = 0; i < scales.count(); ++i) result.scales[order[i]] = scales[i];
  return result;
}

operator_ref permuted(executor& exec, element_type type, const operator_ref& inner, row_map before,
                      row_map after) {
  return std::make_shared<permuted_operator>(exec, type, inner, std::move(before),
                                             std::move(after));
}

operator_ref unprepared(executor& exec, element_type type, const operator_ref& inverse,
                        const preparation& by) {
  return permuted(exec, type, inverse, {by.row_order(), by.row_scales()},
                  row_map{by.column_order(), by.column_scales()}.transposed());
}

operator_ref with_reordered_values(const operator_ref& inner, extent entries, device_array sources,
                                   device_array inner_values) {
  return std::make_shared<reordered_values>(
      inner, std::make_shared<reordered_values::arrays>(
                 reordered_values::arrays{entries, std::move(sources), std::move(inner_values)}));
}

}  // namespace clsolve::detail
