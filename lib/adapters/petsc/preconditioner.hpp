#pragma once

#include "communicator.hpp"
#include "device_matrix.hpp"
#include "device_preconditioner.hpp"
#include "hints.hpp"
#include "options.hpp"

namespace clsolve::petsc {

/// What the options and the caller's hints say.
struct preconditioner_settings {
  given_options given;
  named_options options = options_from(given);
  PetscInt coarsest_size = static_cast<PetscInt>(amg_options().coarsest_size);
  PetscBool reuses_aggregates = PETSC_FALSE;
  hint coordinates;
  hint gradient;
};

/// The data of a `PC` of our type. It is one multigrid over all its ranks, or else factors of each
/// rank's diagonal block. Everything that can fail is collective, and so is every failure.
class preconditioner {
 public:
  explicit preconditioner(PC pc);

  const preconditioner_settings& settings() const { return settings_; }
  /// The next solve makes a new set-up, even for the same matrix.
  preconditioner_settings& settings_to_change();

  void set_up();
  /// Does `work` on the devices, unless there has been a failure, and says whether all went well.
  /// If a device is full or fails, that becomes the `PCFailedReason`. Any other error is thrown.
  bool attempt(const std::function<void(device_preconditioner&)>& work);

  const detail::rank_group& ranks() const { return ranks_; }
  /// That of a multigrid over several ranks, and otherwise empty.
  const device_matrix& matrix() const { return matrix_; }
  /// Whether it is a Hermitian multigrid for this matrix as it is now, which is Hermitian too.
  bool finds_hermitian(Mat a);
  void view(PetscViewer viewer);

 private:
  bool spans_ranks() const;
  void discard();
  void discard_if_hints_differ();
  preconditioner_options chosen_options() const;
  /// These two say whether the pattern is new.
  bool renew_multigrid();
  bool renew_block();
  void take_new_values(const vector_view<const PetscScalar>& values);
  void judge_pivots();
  void on_all_ranks(const std::function<void()>& work);
  std::vector<std::string> description();

  PC pc_;
  std::shared_ptr<communicator> messages_ = std::make_shared<communicator>(pc_);
  detail::rank_group ranks_{messages_};
  preconditioner_settings settings_;
  device_matrix matrix_;
  /// None before the first set-up, and after a device has failed.
  std::optional<device_preconditioner> m_;
  std::string failure_;
  /// At the last set-up: the matrix, its block size and near-null space, and its block's pattern.
  matrix_version version_;
  std::pair<PetscInt, PetscObjectId> hints_;
  std::size_t pattern_of_block_ = 0;
  /// Of that matrix, once a solve has asked.
  std::optional<bool> is_hermitian_;
  int analyses_ = 0;
  int refreshes_ = 0;
};

/// For a `PC` of our type.
preconditioner& data_of(PC pc);

}  // namespace clsolve::petsc
