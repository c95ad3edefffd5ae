#include "command/input.hpp"

#include <clsolve/matrix_market.hpp>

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

}  // namespace

any_matrix load_file(const std::string& path) {
  matrix_market_reader reader(path);
  if (reader.field() == matrix_field::complex) return reader.read<complex>();
  return reader.read<double>();
}

any_matrix load_matrix(const std::string& name) {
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
  return load_file(name);
}

}  // namespace clsolve::command
