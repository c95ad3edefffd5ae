#include "options.hpp"

#include "guarded.hpp"

#include <petsc/private/petscimpl.h>

#include <array>

namespace clsolve::petsc {
namespace {

PetscErrorCode read_option(PetscObject owner, const char* flag, const option_description& option,
                           given_options& given) {
  std::array<char, PETSC_MAX_PATH_LEN> text{};
  PetscBool is_set = PETSC_FALSE;
  PetscBool is_on = PETSC_FALSE;
  PetscFunctionBegin;
  const bool is_flag = option.form() == option_form::flag;
  PetscCall(is_flag ? PetscOptionsGetBool(owner->options, owner->prefix, flag, &is_on, &is_set)
                    : PetscOptionsGetString(owner->options, owner->prefix, flag, text.data(),
                                            text.size(), &is_set));
  if (is_set == PETSC_FALSE) PetscFunctionReturn(0);
  const char* truth = is_on == PETSC_TRUE ? "true" : "false";
  PetscFunctionReturn(guarded([&] { given[option.name()] = is_flag ? truth : text.data(); }));
}

}  // namespace

PetscErrorCode read_options(PetscObject owner, const char* prefix, given_options& given) {
  std::vector<std::pair<std::string, option_description>> flags;
  PetscFunctionBegin;
  PetscCall(guarded([&] {
    for (const option_description& option : list_options()) {
      if (!option.is_for_preconditioner() || option.form() == option_form::matrix) continue;
      for (const std::string& other : option.other_names())
        flags.emplace_back(prefix + other, option);
      flags.emplace_back(std::string(prefix) + option.name(), option);
    }
  }));
  for (const auto& [flag, option] : flags)
    PetscCall(read_option(owner, flag.c_str(), option, given));
  PetscFunctionReturn(0);
}

named_options options_from(const given_options& given) {
  named_options options{.solver = {.pivot_tolerance = 100 * PETSC_MACHINE_EPSILON},
                        .preconditioner = "ilu"};
  for (const auto& [name, value] : given) options.set(name, value);
  return options;
}

}  // namespace clsolve::petsc
