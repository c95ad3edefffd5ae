#pragma once

#include "codegen/program_key.hpp"
#include "codegen/tiles.hpp"

#include <optional>
#include <string_view>
#include <vector>

namespace clsolve::detail {

/// An operand whose layout a program is specialised for.
struct operand {
  std::string_view name;
  std::vector<operand_layout> layouts;
};

struct constant {
  std::string_view name;
  int value;
};

/// What the programs of one family are made of, in one shape.
struct recipe {
  std::string_view name;
  /// Under cl/, after the files that every program has.
  std::vector<std::string_view> files;
  std::vector<operand> operands = {};
  std::vector<constant> constants = {};
  /// Whether it reads the caller's CSR indices, and so depends on their type.
  bool indexed = false;
  /// Whether there is a program for each bucket of small orders.
  bool bucketed = false;
  /// The sizes of the sorting networks that it uses.
  std::vector<int> networks = {};
};

/// Nothing if the shape or the scalar type has no use for the family.
std::optional<recipe> recipe_for(const program_key& key, const tiles& t);

constexpr family last_family = families::gmres;

}  // namespace clsolve::detail
