#include "adapters/named/settings.hpp"

#include "adapters/named/choice.hpp"

#include <boost/algorithm/string/trim.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace clsolve::adapters {
namespace {

/// An option's value as text, which converts to the type of the field that it is assigned to.
struct option_value {
  template <class Field>
  void put_in(std::optional<Field>& field) const {
    Field value{};
    put_in(value);
    field = value;
  }
  template <class Number>
  void put_in(Number& field) const {
    // Fortran pads a number with spaces, and may write its exponent with a D.
    std::string plain = boost::trim_copy(std::string(text), std::locale::classic());
    std::ranges::replace_if(plain, [](char c) { return c == 'd' || c == 'D'; }, 'e');
    const char* end = plain.data() + plain.size();
    Number value{};
    const auto [stop, fault] = std::from_chars(plain.data(), end, value);
    if (stop != end || fault != std::errc{} || !std::isfinite(value) || value < 0)
      refuse("the option {} takes a {} number that is not negative, but was given '{}'", name,
             std::is_integral_v<Number> ? "whole" : "finite", text);
    field = value;
  }
  void put_in(bool& field) const {
    field = one_of<bool>({{"true", true}, {"false", false}, {"1", true}, {"0", false}});
  }
  void put_in(std::string& field) const { field = text; }
  void put_in(std::filesystem::path& field) const {
    field = std::u8string(text.begin(), text.end());
  }

  template <class Value>
  Value one_of(const choices<Value>& all) const {
    return chosen(all, text, name);
  }

  std::string_view name;
  std::string_view text;
};

std::optional<solver_method> method_from(const option_value& v) {
  choices<std::optional<solver_method>> all{{"auto", std::nullopt}};
  for (const method_description& m : list_methods()) all.emplace_back(m.name(), m.method());
  return v.one_of(all);
}

void set_preconditioner(settings& s, const option_value& v) {
  const preconditioner_description named = factors_named(v.text);
  s.solver.preconditioner = named.kind();
  if (named.is_complete()) s.solver.method = solver_method::direct;
}

void set_ordering(settings& s, const option_value& v) {
  s.solver.ordering =
      v.one_of<ordering>({{"natural", ordering::natural},
                          {"reverse_cuthill_mckee", ordering::reverse_cuthill_mckee},
                          {"minimum_degree", ordering::minimum_degree},
                          {"multicolour", ordering::multicolour},
                          {"nested_dissection", ordering::nested_dissection}});
}

void set_smoother(settings& s, const option_value& v) {
  s.solver.multigrid.smoother = v.one_of<amg_smoother>({{"chebyshev", amg_smoother::chebyshev},
                                                        {"l1_jacobi", amg_smoother::l1_jacobi},
                                                        {"ilu", amg_smoother::ilu}});
}

void set_numbering(settings& s, const option_value& v) {
  s.solver.numbering = v.one_of<index_base>({{"0", index_base::zero}, {"1", index_base::one}});
}

/// Sets the field at the end of this chain of members.
template <auto... Members>
void set_field(settings& s, const option_value& v) {
  v.put_in((s.*....*Members));
}
template <auto... Members>
constexpr auto of_solver = set_field<&settings::solver, Members...>;
template <auto Member>
constexpr auto of_multigrid = of_solver<&solver_options::multigrid, Member>;
template <auto Member>
constexpr auto of_solve = set_field<&settings::solve, Member>;

}  // namespace

void settings::set(std::string_view name, std::string_view value) {
  const choices<void (*)(settings&, const option_value&)> setters{
      {"device", set_field<&settings::device>},
      {"cache_folder", set_field<&settings::context, &context_options::cache_folder>},
      {"profile_file", set_field<&settings::context, &context_options::profile_file>},
      {"method", [](settings& s, const option_value& v) { s.solver.method = method_from(v); }},
      {"preconditioner", set_preconditioner},
      {"fill", of_solver<&solver_options::fill>},
      {"ordering", set_ordering},
      {"match", of_solver<&solver_options::match>},
      {"memory_limit", of_solver<&solver_options::memory_limit>},
      {"numbering", set_numbering},
      {"block_size", of_solver<&solver_options::block_size>},
      {"single_precision", of_solver<&solver_options::single_precision>},
      {"estimate_error", of_solver<&solver_options::estimate_error>},
      {"emulate_double", of_solver<&solver_options::emulate_double>},
      {"smoother", set_smoother},
      {"sweeps", of_multigrid<&amg_options::sweeps>},
      {"strength_threshold", of_multigrid<&amg_options::strength_threshold>},
      {"pivot_tolerance", set_field<&settings::pivot_tolerance>},
      {"pivot_threshold", set_field<&settings::pivot_threshold>},
      {"tolerance", of_solve<&krylov_options::relative_tolerance>},
      {"absolute_tolerance", of_solve<&krylov_options::absolute_tolerance>},
      {"max_iterations", of_solve<&krylov_options::max_iterations>},
      {"restart", of_solve<&krylov_options::restart>},
      {"componentwise", of_solve<&krylov_options::componentwise>},
      {"use_initial_guess", of_solve<&krylov_options::use_initial_guess>}};
  chosen(setters, name, "option")(*this, {name, value});
}

void settings::set_matrix(std::string_view name, host_matrix<double> value) {
  const choices<std::optional<host_matrix<double>>*> fields{
      {"coordinates", &solver.multigrid.coordinates},
      {"near_null", &solver.multigrid.near_null},
      {"null_space", &solver.null_space}};
  *chosen(fields, name, "option that takes a matrix") = std::move(value);
}

preconditioner_options settings::for_factors() const {
  return {.fill = solver.fill.value_or(0),
          .ordering = solver.ordering,
          .memory_limit = solver.memory_limit,
          .pivot_tolerance = pivot_tolerance.value_or(0),
          .block_size = solver.block_size,
          .single_precision = solver.single_precision,
          .multigrid = solver.multigrid};
}

preconditioner_description factors_named(std::string_view name) {
  choices<preconditioner_description> all;
  for (const preconditioner_description& p : list_preconditioners()) all.emplace_back(p.name(), p);
  return chosen(all, name, "preconditioner or factorization");
}

std::vector<std::pair<std::string_view, double>> figures_of(const solver_report& report) {
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  return {{"ok", report.ok()},
          {"converged", report.converged()},
          {"iterations", report.iterations()},
          {"relative_residual", report.relative_residual()},
          {"backward_error", report.backward_error()},
          {"forward_error", report.forward_error().value_or(none)},
          {"nullity", report.nullity()},
          {"inconsistency", report.inconsistency().value_or(none)}};
}

}  // namespace clsolve::adapters
