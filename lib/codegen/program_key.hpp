#pragma once

#include "codegen/family.hpp"

#include <compare>

namespace clsolve::detail {

/// The value of one of a family's parameters: an operand's layout, an index type, a size or a flag.
struct setting {
  constexpr setting() = default;
  template <class Value>
  constexpr setting(std::string_view parameter, Value given)
      : value(static_cast<int>(given)), name(parameter) {}

  int value = 0;
  std::string_view name;

  friend auto operator<=>(const setting&, const setting&) = default;
};

/// With a device profile, everything that a program's text depends on. The family's generator
/// decides which parameters there are, and ignores a setting that its shape has no use for.
struct program_key {
  program_key(const family& of, element_type type, std::initializer_list<setting> given = {})
      : kernels(&of), scalar(type) {
    for (const setting& one : given) add(one);
  }

  void add(const setting& one) { settings.at(count++) = one; }
  program_key with(std::string_view name, bool flag) const {
    program_key more = *this;
    more.add({name, flag});
    return more;
  }
  std::optional<int> find(std::string_view name) const {
    const auto* found = std::ranges::find(settings, name, &setting::name);
    return found == settings.end() ? std::nullopt : std::optional(found->value);
  }

  const family* kernels;
  element_type scalar;
  std::size_t count = 0;
  std::array<setting, 4> settings = {};

  friend auto operator<=>(const program_key&, const program_key&) = default;
};

}  // namespace clsolve::detail
