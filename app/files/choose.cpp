#include <clsolve/error.hpp>

#include "files/builder.hpp"

#include <algorithm>
#include <array>

namespace clsolve::files {
namespace {

std::string listed(const std::vector<const item*>& items) {
  constexpr std::size_t most = 30;
  std::string list;
  for (const item* one : std::span(items).first(std::min(items.size(), most))) {
    const matrix_size size = size_of(one->value);
    list += fmt::format(
        "{}{} ({})", list.empty() ? "" : ", ", excerpt(one->name),
        one->fault.empty() ? fmt::format("{} by {}", size.rows, size.cols) : "unreadable");
  }
  return items.size() > most ? fmt::format("{} and {} more", list, items.size() - most) : list;
}

/// Whether an item that the file says nothing about has the shape for the role.
bool could_be(const item& one, role wanted) {
  const matrix_size size = size_of(one.value);
  if (!one.fault.empty()) return one.role == role::other && wanted == role::matrix;
  if (one.role != role::other || std::max(size.rows, size.cols) < 2) return false;
  const bool is_vector = std::min(size.rows, size.cols) == 1;
  return wanted == role::other || is_vector != (wanted == role::matrix);
}

}  // namespace

const item& choose(const std::vector<item>& items, const request& wanted, std::string_view file) {
  const auto those = [&](const auto& fits) {
    std::vector<const item*> found;
    for (const item& one : items)
      if (fits(one)) found.push_back(&one);
    return found;
  };
  const auto readable = [&](const item* one) -> const item& {
    if (one->fault.empty()) return *one;
    throw error(error_code::bad_file,
                fmt::format("{}: {} cannot be read: {}", file, excerpt(one->name), one->fault));
  };
  const auto all = those([](const item&) { return true; });
  if (!wanted.variable.empty()) {
    const auto named = those([&](const item& one) { return one.name == wanted.variable; });
    if (named.size() == 1) return readable(named.front());
    throw error(error_code::bad_file,
                fmt::format("{}: there is {} called {}; the file holds {}", file,
                            named.empty() ? "nothing" : "more than one matrix",
                            excerpt(wanted.variable), listed(all)));
  }
  auto found = those([&](const item& one) { return one.role == wanted.role; });
  if (found.empty() || wanted.role == role::other)
    found = those([&](const item& one) { return could_be(one, wanted.role); });
  if (found.empty()) found = all;
  if (found.size() == 1) return readable(found.front());
  constexpr std::array advice{"choose the matrix with --variable NAME",
                              "choose the right-hand side with --rhs-variable NAME",
                              "choose the guess with --guess-variable NAME",
                              "save the one that you want in a file of its own"};
  throw error(error_code::bad_file,
              fmt::format("{}: the file holds several matrices, {}; {}", file, listed(found),
                          advice.at(static_cast<std::size_t>(wanted.role))));
}

}  // namespace clsolve::files
