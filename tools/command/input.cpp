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

any_matrix load_file(const std::string& path, const files::request& wanted) {
  return files::choose(files::read_items(path, wanted), wanted, path).value;
}

matrix_file::matrix_file(const std::string& name, const reading_options& reading,
                         std::string_view taken)
    : name_(name) {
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
  for (files::item& one : items_)
    if (one.name == taken && one.role == files::role::other)
      one.role = files::role::right_hand_side;
  matrix_ = static_cast<std::size_t>(&files::choose(items_, wanted, name) - items_.data());
}

bool matrix_file::has_right_hand_side() const {
  // It goes with the matrix that the file names, if it names one, and with those in its own struct.
  const files::item& a = items_[matrix_];
  if (a.role != files::role::matrix &&
      std::ranges::count(items_, files::role::matrix, &files::item::role) > 0)
    return false;
  return std::ranges::any_of(items_, [&](const files::item& b) {
    const std::string_view owner = std::string_view(b.name).substr(0, b.name.rfind('.') + 1);
    return &b != &a && b.role == files::role::right_hand_side && (a.name + '.').starts_with(owner);
  });
}

std::string matrix_file::spare_vector() const {
  const std::int64_t rows = files::size_of(items_[matrix_].value).rows;
  for (const files::item& one : items_) {
    const files::matrix_size size = files::size_of(one.value);
    if (&one != &items_[matrix_] && std::min(size.rows, size.cols) == 1 &&
        size.rows * size.cols == rows)
      return one.name;
  }
  return "";
}

any_matrix matrix_file::load(const std::string& path, const files::request& wanted) const {
  return path == name_ ? files::choose(items_, wanted, path).value : load_file(path, wanted);
}

}  // namespace clsolve::command
