#pragma once

#include "accuracy/null_space.hpp"
#include "direct/front_plan.hpp"
#include "methods/registry.hpp"
#include "runtime/executor.hpp"
#include "runtime/transfer.hpp"
#include "runtime/validation.hpp"
#include "solver/device_matrix.hpp"
#include "solver/inspect.hpp"

namespace clsolve::detail {

any_host_matrix prepared(const any_host_matrix& a, const preparation& by);

/// The user's matrix, on the host and the device, and what has been found out about it.
class system_matrix final : public matrix_analysis {
 public:
  /// Throws as `solver`'s constructor does. `a` is uploaded unless there is a `copy` of it.
  system_matrix(executor& exec, any_host_matrix a, const solver_options& options,
                std::optional<device_matrix> copy = std::nullopt);
  /// Throws unless the values are acceptable. Whatever it throws for, the old ones stay. They are
  /// uploaded unless there is a `copy` of them. If it `may_put_off` their inspection, the facts and
  /// the lack of null vectors may be those of earlier values until `finish_inspection`.
  void refresh(any_values values, const solver_options& options, const matrix_ref& copy,
               bool may_put_off);
  bool is_inspected() const { return is_inspected_; }
  void finish_inspection(const solver_options& options);
  /// The same without reading the values back. Returns false, having changed nothing, if it takes
  /// the host to judge them.
  bool refresh_on_device(const csr_ref& a, const solver_options& options);
  /// Drops the preparations if they were found for earlier values, and returns whether they were.
  bool forget_stale_preparations();
  /// Looks for them in values that came on the device, and returns whether it found any.
  bool finds_null_vectors(const solver_options& options);

  /// It reads the values back if only the device has them.
  const any_host_matrix& host() const;
  /// `host()`, or for a dense matrix a sparse copy, which is put in `copy`.
  const any_host_matrix& sparse_host(std::optional<any_host_matrix>& copy) const;
  /// `host()`, but with values that may be out of date.
  const any_host_matrix& pattern() const { return host_; }
  bool is_only_on_device() const { return host_is_stale_; }
  element_type type() const { return type_of(host_); }
  /// Those of its copy on the device.
  extent bytes() const { return bytes_of(host_); }
  const matrix_facts& facts() const override { return facts_; }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the constructor makes it.
  const device_matrix& on_device() const { return *device_; }
  /// The first call for each set of values makes it.
  const device_matrix& transpose_on_device();
  bool is_dense() const;
  extent memory_limit() const { return memory_limit_; }
  index_base numbering() const { return numbering_; }

  /// What a sparse step does to the matrix before it factors it, or nothing.
  std::optional<preparation> preparation_for(const solver_step& step);
  bool matching_moves_rows() override;
  const matrix_survey& survey() override;
  bool is_singular() override { return null_.has_value(); }
  extent nullity() const { return null_ ? null_->dimension() : 0; }
  /// Null if none are known.
  const null_space* null_vectors() const { return null_ ? &*null_ : nullptr; }
  factor_size size_of_factors(const solver_step& step, const phase_callback& progress) override;
  std::optional<factor_size> known_size_of_factors(const solver_step& step) const override;
  /// `limits`, with the choices of a sparse factorization.
  direct_options options_of(const solver_step& step, direct_options limits) const;
  /// The analysis of a sparse direct step, with the memory limit and the callback of `limits`.
  /// Throws `error_code::out_of_memory` as `plan_fronts` does.
  front_plan plan_for(const solver_step& step, const direct_options& limits);

  /// Throws `error_code::numerical_failure` if the matrix is structurally singular.
  const preparation& matching();

  /// Repairs the device's copy if a refresh failed while writing it.
  void restore_device_values();

 private:
  void note_new_values(const matrix_facts& facts);
  preparation pattern_order(const solver_step& step);
  const ordered_fronts& fronts_for(const solver_step& step, const direct_options& limits);
  moduli sizes(bool matched);

  executor& exec_;
  index_base numbering_;
  extent memory_limit_;
  /// The device may borrow a sparse one's arrays, so they are never replaced.
  mutable any_host_matrix host_;
  finish_at_end while_host_lasts_{exec_};
  mutable bool host_is_stale_ = false;
  matrix_facts facts_;
  std::optional<device_matrix> device_;
  std::optional<device_matrix> transpose_;
  std::optional<preparation> matching_;
  std::optional<null_space> null_;
  /// New values on the device leave it as it is.
  std::optional<matrix_survey> survey_;
  bool stale_ = false;
  bool is_inspected_ = true;
  bool device_is_damaged_ = false;
  bool has_sought_null_vectors_ = true;
  /// Of the last sparse direct step that was costed and has not been planned in full precision.
  std::optional<std::pair<solver_step, ordered_fronts>> fronts_;
  /// Of the last that was costed.
  std::optional<std::pair<solver_step, factor_size>> size_;
  /// The orders that the analysis chose, for the rows as they are and as the matching moves them.
  std::array<std::pair<index_list, std::optional<ordering>>, 2> fill_orders_;
};

}  // namespace clsolve::detail
