#include "command/input.hpp"

#include "command/console.hpp"
#include "problems/problems.hpp"

#include <charconv>

namespace clsolve::command {
namespace {

struct built_in {
  std::string_view prefix;
  /// The largest N, at which the matrix takes several gigabytes.
  std::int32_t limit;
  host_matrix<double> (*make)(std::int32_t);
};

constexpr std::array built_ins{built_in{"poisson3d:", 400, problems::poisson3d<double>},
                               built_in{"convection3d:", 400, problems::convection3d<double>},
                               built_in{"random:", 30000, problems::random_dense<double>}};

std::optional<host_matrix<double>> built_in_matrix(const std::string& name) {
  for (const built_in& problem : built_ins) {
    if (!name.starts_with(problem.prefix)) continue;
    std::int32_t n = 0;
    const char* end = name.data() + name.size();
    if (std::from_chars(name.data() + problem.prefix.size(), end, n).ptr != end || n < 1 ||
        n > problem.limit)
      refuse("{}: N in {}N must be a whole number from 1 to {}", name, problem.prefix,
             problem.limit);
    return problem.make(n);
  }
  return std::nullopt;
}

}  // namespace

matrix_file::matrix_file(const std::string& name, const files::request& wanted,
                         std::string_view taken)
    : name_(name), options_(wanted.options) {
  if (auto made = built_in_matrix(name)) {
    items_.push_back({.role = files::role::matrix});
    matrix_ = std::move(*made);
  } else {
    items_ = files::read_items(name, wanted);
    for (files::item& one : items_)
      if (one.name == taken && one.role == files::role::other)
        one.role = files::role::right_hand_side;
    chosen_ = static_cast<std::size_t>(&files::choose(items_, wanted, name) - items_.data());
    files::item& chosen = items_[chosen_];
    if (chosen.rare_scalar) options_.scalar = chosen.rare_scalar;
    matrix_ = files::settle({.value = std::exchange(chosen.value, {}),
                             .may_be_one_triangle = chosen.may_be_one_triangle},
                            wanted, name);
  }
  rows_ = std::visit([](const auto& a) { return a.rows(); }, matrix_);
}

bool matrix_file::has_right_hand_side() const {
  // It goes with the matrix that the file names, if it names one, and with those in its own struct.
  const files::item& a = items_[chosen_];
  if (a.role != files::role::matrix &&
      std::ranges::count(items_, files::role::matrix, &files::item::role) > 0)
    return false;
  return std::ranges::any_of(items_, [&](const files::item& b) {
    const std::string_view owner = std::string_view(b.name).substr(0, b.name.rfind('.') + 1);
    return &b != &a && b.role == files::role::right_hand_side && (a.name + '.').starts_with(owner);
  });
}

std::string matrix_file::spare_vector() const {
  for (const files::item& one : items_) {
    const files::matrix_size size = files::size_of(one.value);
    if (std::min(size.rows, size.cols) == 1 && size.rows * size.cols == rows_) return one.name;
  }
  return "";
}

matrix_file::loaded matrix_file::load(const std::string& path, files::role role,
                                      const std::string& variable) const {
  const files::request wanted{role, variable, options_, rows_, items_[chosen_].labels.texts};
  const std::vector<files::item> others =
      path == name_ ? std::vector<files::item>() : files::read_items(path, wanted);
  const files::item& chosen = files::choose(path == name_ ? items_ : others, wanted, path);
  if (&chosen == &items_[chosen_]) return {matrix_, false};
  return {files::settle(chosen, wanted, path), chosen.is_whole_file};
}

}  // namespace clsolve::command
