// The preconditioner type, as PETSc sees it.

#include <clsolve/petsc.h>

#include "preconditioner.hpp"
#include "types.hpp"
#include "versions.hpp"

#include <petsc/private/pcimpl.h>

namespace clsolve::petsc {
namespace {

constexpr const char* prefix = "-pc_clsolve_";

PetscErrorCode set_coordinates(PC pc, PetscInt dimensions, PetscInt nodes, PetscReal* given) {
  return read_coordinates(dimensions, nodes, given, data_of(pc).settings_to_change().coordinates);
}

PetscErrorCode set_gradient(PC pc, Mat g) {
  return read_gradient(g, data_of(pc).settings_to_change().gradient);
}

/// A program that was written for GAMG or for hypre's AMS gives its hints by these calls.
PetscErrorCode accept_hints(PC pc, bool accepts) {
  PetscFunctionBegin;
  PetscCall(PetscObjectComposeFunction(object(pc), "PCSetCoordinates_C",
                                       (accepts ? set_coordinates : nullptr)));
  PetscCall(PetscObjectComposeFunction(object(pc), "PCHYPRESetDiscreteGradient_C",
                                       (accepts ? set_gradient : nullptr)));
  PetscFunctionReturn(0);
}

/// After a failure, x is infinite, from which the solver's next norm learns of it.
template <bool Transposed>
PetscErrorCode apply(PC pc, Vec b, Vec x) {
  const PetscScalar* from = nullptr;
  PetscScalar* to = nullptr;
  bool is_done = false;
  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(b, &from));
  PetscCall(VecGetArrayWrite(x, &to));
  const PetscErrorCode code = guarded([&] {
    is_done = data_of(pc).attempt([&](device_preconditioner& m) { m.apply(from, to, Transposed); });
  });
  PetscCall(VecRestoreArrayWrite(x, &to));
  PetscCall(VecRestoreArrayRead(b, &from));
  PetscCall(code);
  PetscFunctionReturn(is_done ? 0 : fill_with_infinity(x));
}

// PETSc's option macros use the name `PetscOptionsObject`.
// NOLINTBEGIN(readability-identifier-naming)

/// It lists the library's options for `-help`, and reads the plug-in's own.
PetscErrorCode list_flags(option_items PetscOptionsObject, preconditioner_settings& s) {
  std::vector<std::pair<std::string, const char*>> flags;
  PetscBool is_set = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(guarded([&] {
    for (const option_description& option : list_options())
      if (option.is_for_preconditioner() && option.form() != option_form::matrix)
        flags.emplace_back(std::string(prefix) + option.name(), option.help());
  }));
  PetscOptionsHeadBegin(PetscOptionsObject, "clsolve options");
  for (const auto& [flag, help] : flags)
    PetscCall(PetscOptionsName(flag.c_str(), help, nullptr, &is_set));
  PetscCall(PetscOptionsInt("-pc_clsolve_coarsest_size", "The most rows of multigrid's last level",
                            nullptr, s.coarsest_size, &s.coarsest_size, nullptr));
  PetscCall(PetscOptionsBool("-pc_clsolve_reuse_aggregates",
                             "Whether multigrid keeps its aggregates for new values", nullptr,
                             s.reuses_aggregates, &s.reuses_aggregates, nullptr));
  PetscOptionsHeadEnd();
  PetscFunctionReturn(0);
}

PetscErrorCode set_from_options(PC pc, option_items PetscOptionsObject) {
  const preconditioner_settings& now = data_of(pc).settings();
  preconditioner_settings next;
  PetscFunctionBegin;
  PetscCall(guarded([&] { next = now; }));
  PetscCall(list_flags(PetscOptionsObject, next));
  PetscCall(read_options(object(pc), prefix, next.given));
  if (next.given == now.given && next.coarsest_size == now.coarsest_size &&
      next.reuses_aggregates == now.reuses_aggregates)
    PetscFunctionReturn(0);
  PetscFunctionReturn(guarded([&] {
    next.options = options_from(next.given);
    data_of(pc).settings_to_change() = std::move(next);
  }));
}

// NOLINTEND(readability-identifier-naming)

PetscErrorCode create(PC pc) {
  PetscFunctionBegin;
  PetscCall(guarded([&] { pc->data = new preconditioner(pc); }));
  pc->ops->setup = [](PC self) { return guarded([&] { data_of(self).set_up(); }); };
  pc->ops->apply = apply<false>;
  pc->ops->applytranspose = apply<true>;
  pc->ops->setfromoptions = set_from_options;
  pc->ops->view = [](PC self, PetscViewer viewer) {
    return guarded([&] {
      if (has_type(viewer, PETSCVIEWERASCII)) data_of(self).view(viewer);
    });
  };
  pc->ops->reset = [](PC self) -> PetscErrorCode {
    preconditioner_settings& s = data_of(self).settings_to_change();
    s.coordinates = s.gradient = std::nullopt;
    return 0;
  };
  pc->ops->destroy = [](PC self) -> PetscErrorCode {
    delete static_cast<preconditioner*>(std::exchange(self->data, nullptr));
    return accept_hints(self, false);
  };
  PetscFunctionReturn(accept_hints(pc, true));
}

}  // namespace

PetscErrorCode register_preconditioner_type() { return PCRegister(PCCLSOLVE, create); }

}  // namespace clsolve::petsc
