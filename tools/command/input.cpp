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

matrix_file::matrix_file(const std::string& name, const reading_options& reading) : name_(name) {
  if (auto made = built_in_matrix(name)) {
    items_.push_back({"A", files::role::matrix, std::move(*made)});
    return;
  }
  files::request wanted{.variable = reading.variable};
  if (reading.index_base)
    wanted.base = reading.index_base == 0 ? index_base::zero : index_base::one;
  if (!reading.layout.empty())
    wanted.layout =
        reading.layout == "dense" ? files::text_layout::dense : files::text_layout::triplets;
  items_ = files::read_items(name, wanted);
  matrix_ = static_cast<std::size_t>(&files::choose(items_, wanted, name) - items_.data());
}

bool matrix_file::has_right_hand_side() const {
  const files::role chosen = items_[matrix_].role;
  const auto count = [&](files::role role) {
    return std::ranges::count(items_, role, &files::item::role);
  };
  // It goes with the matrix that the file names, if it names one.
  return count(files::role::right_hand_side) > 0 &&
         chosen == (count(files::role::matrix) > 0 ? files::role::matrix : files::role::other);
}

files::item matrix_file::load(const std::string& path, const files::request& wanted) const {
  if (path != name_) return files::choose(files::read_items(path, wanted), wanted, path);
  return files::choose(items_, wanted, path);
}

}  // namespace clsolve::command
