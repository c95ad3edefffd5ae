#pragma once

#include <clsolve/amg_options.hpp>
#include <clsolve/linear_operator.hpp>
#include <clsolve/prepare.hpp>

#include "distributed/halo.hpp"
#include "lapack/pivot_record.hpp"

namespace clsolve::detail {

/// What a factorization has found out about its matrix, or has done to it.
struct operator_notes {
  std::optional<double> shift = std::nullopt;
  std::optional<double> reciprocal_condition = std::nullopt;
  std::optional<clsolve::ordering> ordering = std::nullopt;
  std::optional<amg_hierarchy> hierarchy = std::nullopt;
  bool is_hermitian = false;
};

/// The arrays of a matrix that is stored: dense, or in blocks, which for CSR are of size 1.
using stored_entries = std::variant<std::monostate, matrix_ref, bsr_ref>;

/// Everything that stands for a matrix or for an inverse. Preconditioners, direct methods and
/// Krylov methods know each other only as these. The views that they get have been checked.
class operator_base : public std::enable_shared_from_this<operator_base> {
 public:
  /// One that holds device memory has an `owner`, and is applied only there.
  operator_base(extent rows, extent cols, std::shared_ptr<executor> owner = nullptr)
      : rows_(rows), cols_(cols), owner_(std::move(owner)) {}
  operator_base(const operator_base&) = delete;
  operator_base& operator=(const operator_base&) = delete;
  virtual ~operator_base() = default;

  extent rows() const { return rows_; }
  extent cols() const { return cols_; }
  const std::shared_ptr<executor>& owner() const { return owner_; }

  /// X = Op B, for one column or many. Unless its class says otherwise, it only enqueues.
  virtual void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) = 0;
  /// Whether X may be B.
  virtual bool works_in_place() const { return false; }
  virtual bool is_identity() const { return false; }
  /// Across ranks it is square, with rows and columns for the ghosts too.
  virtual stored_entries stored() const { return {}; }
  /// If it is one rank's part of a larger operator, which makes its use collective.
  virtual halo ghosts() const { return {}; }
  rank_group ranks() const { return ghosts().ranks(); }
  /// It shares this one's values. Throws unless its class can be transposed.
  virtual operator_ref transposed();
  /// The same operator, made ready for many applications on `exec`. It may hold workspace.
  virtual operator_ref for_iterations(executor& /*exec*/) { return shared_from_this(); }
  /// What a copy of a `linear_operator` holds. Only a callback is not shared.
  virtual operator_ref copy() { return shared_from_this(); }

  /// Takes new values of the matrix that it was made from, and keeps the analysis. Only enqueues.
  /// An operator that reads the matrix where it lies has nothing to do.
  virtual void refresh(const matrix_ref& /*values*/) {}
  /// The same, but chooses anew what depends on the values, and so may wait.
  virtual void refactor(const matrix_ref& values) { refresh(values); }

  /// It waits once after each refresh, and allocates nothing.
  virtual pivot_finding first_fault() { return {}; }
  /// That fault as a `pivot_status`, which later refreshes do not change.
  virtual pivot_status status() {
    return pivot_status(std::make_shared<pivot_record>(first_fault()));
  }
  /// Waits.
  virtual extent boosted_pivots() const { return 0; }
  virtual operator_notes notes() const { return {}; }

  /// The device memory that it owns.
  virtual extent bytes() const { return 0; }
  /// About how many multiply-adds it takes for one column, or 0 if that is not known.
  virtual double work() const { return 0; }

 private:
  extent rows_;
  extent cols_;
  std::shared_ptr<executor> owner_;
};

/// An operator that is another, except in what a subclass overrides.
class operator_wrapper : public operator_base {
 public:
  operator_wrapper(const operator_ref& inner, std::shared_ptr<executor> owner)
      : operator_base(inner->rows(), inner->cols(), std::move(owner)), inner_(inner) {}
  explicit operator_wrapper(const operator_ref& inner) : operator_wrapper(inner, inner->owner()) {}

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    inner_->apply(exec, b, x);
  }
  bool works_in_place() const override { return inner_->works_in_place(); }
  halo ghosts() const override { return inner_->ghosts(); }
  void refresh(const matrix_ref& values) override { inner_->refresh(values); }
  void refactor(const matrix_ref& values) override { inner_->refactor(values); }
  pivot_finding first_fault() override { return inner_->first_fault(); }
  pivot_status status() override { return inner_->status(); }
  extent boosted_pivots() const override { return inner_->boosted_pivots(); }
  operator_notes notes() const override { return inner_->notes(); }
  extent bytes() const override { return inner_->bytes(); }
  double work() const override { return inner_->work(); }

 protected:
  const operator_ref& inner() const { return inner_; }

 private:
  operator_ref inner_;
};

/// The operator whose entries are the conjugates of `inner`'s.
operator_ref conjugated(const operator_ref& inner);

/// `second` times `first`, which are square.
operator_ref product_of(const operator_ref& second, const operator_ref& first);

/// Throws unless `values` can be those of a sparse matrix with this many entries.
void check_values(const executor& exec, const matrix_ref& values, extent entries);

}  // namespace clsolve::detail
