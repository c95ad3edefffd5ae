#include <clsolve/options.hpp>

#include "core/fail.hpp"
#include "methods/registry.hpp"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace clsolve::detail {
namespace {

template <class Value>
using choices = std::vector<std::pair<std::string_view, Value>>;

/// The value of that name. Otherwise it throws, with `what` the name was for.
template <class Value>
Value chosen(const choices<Value>& all, std::string_view name, std::string_view what) {
  std::string names;
  for (const auto& [known, value] : all) {
    if (boost::iequals(known, name, std::locale::classic())) return value;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", known);
  }
  fail(error_code::invalid_argument, "unknown {} '{}'; use one of {}", what, name, names);
}

/// In the order of the enumerations.
constexpr std::array ordering_names{"natural", "reverse_cuthill_mckee", "minimum_degree",
                                    "multicolour", "nested_dissection"};
constexpr std::array smoother_names{"chebyshev", "l1_jacobi", "ilu"};
constexpr std::array operation_names{"plain", "transposed", "adjoint"};
constexpr std::array numbering_names{"0", "1"};
constexpr std::array outcome_names{
    "converged",  "precision_limit", "iteration_limit", "breakdown",
    "stagnation", "not_finite",      "cancelled",       "preconditioner_failed",
    "singular",   "memory_limit",    "ill_conditioned"};

/// Other words for a value, with their option.
constexpr std::array<std::array<std::string_view, 3>, 5> other_values{
    {{"ordering", "rcm", "reverse_cuthill_mckee"},
     {"ordering", "amd", "minimum_degree"},
     {"ordering", "nd", "nested_dissection"},
     {"single_precision", "single", "true"},
     {"single_precision", "double", "false"}}};

/// An option's value as text, which converts to the type of the field that it is put in.
struct option_value {
  template <class Field>
  void put_in(std::optional<Field>& field) const {
    Field value{};
    put_in(value);
    field = value;
  }
  template <class Number>
  void put_in(Number& field) const {
    // Fortran may write an exponent with a D.
    std::string plain = trimmed();
    std::ranges::replace_if(plain, [](char c) { return c == 'd' || c == 'D'; }, 'e');
    const char* end = plain.data() + plain.size();
    Number value{};
    const auto [stop, fault] =
        std::from_chars(plain.data() + (plain.starts_with('+') ? 1 : 0), end, value);
    require(stop == end && fault == std::errc{} && std::isfinite(value) && value >= 0,
            "the option {} takes a {} number that is not negative, but was given '{}'", name,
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
  void put_in(ordering& field) const { field = place_among<ordering>(ordering_names); }
  void put_in(amg_smoother& field) const { field = place_among<amg_smoother>(smoother_names); }
  void put_in(operation& field) const { field = place_among<operation>(operation_names); }
  void put_in(index_base& field) const { field = place_among<index_base>(numbering_names); }

  template <class Value>
  Value one_of(const choices<Value>& all) const {
    return chosen(all, trimmed(), name);
  }
  template <class Enum>
  Enum place_among(std::span<const char* const> names) const {
    choices<Enum> all;
    for (const char* one : names) all.emplace_back(one, static_cast<Enum>(all.size()));
    return one_of(all);
  }
  /// Fortran pads a value with spaces.
  std::string trimmed() const {
    return boost::trim_copy(std::string(text), std::locale::classic());
  }

  std::string_view name;
  std::string_view text;
};

void set_method(named_options& o, const option_value& v) {
  choices<std::optional<solver_method>> all{{"auto", std::nullopt}};
  for (const method_entry& m : all_methods()) all.emplace_back(m.name, m.method);
  o.solver.method = v.one_of(all);
}

/// `ilu0` and `ic0` also say that there is no fill, unless that is set.
void set_preconditioner(named_options& o, const option_value& v) {
  choices<const preconditioner_entry*> all;
  for (const preconditioner_entry& p : all_preconditioners()) all.emplace_back(p.name, &p);
  all.emplace_back("ilu0", &entry_of(preconditioner_kind::ilu));
  all.emplace_back("ic0", &entry_of(preconditioner_kind::ic));
  const preconditioner_entry& named = *v.one_of(all);
  o.preconditioner = named.name;
  o.solver.preconditioner = named.kind;
  if (v.trimmed().ends_with('0')) o.solver.fill = o.solver.fill.value_or(0);
}

/// K, M, G and T are powers of 1024, and may have B or iB after them.
void set_memory_limit(named_options& o, const option_value& v) {
  const std::string text = v.trimmed();
  const std::size_t end = std::min(text.find_first_of("KMGTBkmgtb"), text.size());
  const std::string unit = boost::to_upper_copy(text.substr(end), std::locale::classic());
  const std::size_t power = unit.empty() ? 0 : std::string_view("KMGT").find(unit[0]) + 1;
  const std::string rest = unit.substr(power > 0 ? 1 : 0);
  const bool has_unit = rest.empty() || rest == "B" || rest == "IB";
  extent count = 0;
  option_value{v.name, std::string_view(text).substr(0, has_unit ? end : text.size())}.put_in(
      count);
  require(count <= std::numeric_limits<extent>::max() >> (10 * power),
          "a memory limit of {} is too large to count", v.text);
  o.solver.memory_limit = count << (10 * power);
}

/// Sets the field at the end of this chain of members.
template <auto... Members>
void set_field(named_options& o, const option_value& v) {
  v.put_in((o.*....*Members));
}
template <auto Member>
constexpr auto of_context = set_field<&named_options::context, Member>;
template <auto... Members>
constexpr auto of_solver = set_field<&named_options::solver, Members...>;
template <auto Member>
constexpr auto of_multigrid = of_solver<&solver_options::multigrid, Member>;
template <auto Member>
constexpr auto of_solve = set_field<&named_options::solve, Member>;

struct option_entry {
  option_summary summary;
  /// Null for a matrix.
  void (*set)(named_options&, const option_value&) = nullptr;
};

std::vector<option_entry> all_options() {
  using enum option_form;
  return {
      {{"device", "A number, gpu, cpu, or part of a name", text, true},
       set_field<&named_options::device>},
      {{"cache_folder", "Where compiled kernels are kept", text, true, {"cache"}},
       of_context<&context_options::cache_folder>},
      {{"profile_file", "A file from 'clsolve tune'", text, true, {"profile"}},
       of_context<&context_options::profile_file>},
      {{"method",
        "auto, direct, cg, minres, bicgstab, gmres, triangular, or the dense lu or cholesky"},
       set_method},
      {{"preconditioner",
        "none, jacobi, ilu, ic, amg, schur, block-jacobi, block-ilu, block-ic, or the complete lu, "
        "cholesky or ldl",
        text,
        true,
        {"factorization"}},
       set_preconditioner},
      {{"fill", "The levels of fill of ilu and ic", text, true}, of_solver<&solver_options::fill>},
      {{"ordering",
        "natural, reverse_cuthill_mckee, minimum_degree, multicolour or nested_dissection", text,
        true},
       of_solver<&solver_options::ordering>},
      {{"match", "Whether large entries are first moved to the diagonal", flag},
       of_solver<&solver_options::match>},
      {{"single_precision",
        "Whether factors and multigrid levels are stored in single precision",
        flag,
        true,
        {"preconditioner_precision", "single"}},
       of_solver<&solver_options::single_precision>},
      {{"memory_limit", "The device memory that may be used, in bytes or such as 512M or 1G", text,
        true},
       set_memory_limit},
      {{"block_size", "The unknowns of a node, from 1 to 8", text, true},
       of_solver<&solver_options::block_size>},
      {{"coordinates", "For multigrid on an elastic body: a row for each node or each unknown",
        matrix, true}},
      {{"near_null", "For multigrid: columns that A nearly annihilates", matrix, true}},
      {{"gradient", "For multigrid on edge elements: edges by vertices. It needs their coordinates",
        matrix, true}},
      {{"smoother", "For multigrid: chebyshev, l1_jacobi or ilu", text, true},
       of_multigrid<&amg_options::smoother>},
      {{"sweeps", "Of multigrid's smoother, from 1 to 8", text, true},
       of_multigrid<&amg_options::sweeps>},
      {{"strength_threshold", "The share of the strongest connection that multigrid calls strong",
        text, true},
       of_multigrid<&amg_options::strength_threshold>},
      {{"pivot_tolerance",
        "The relative size up to which a pivot counts as zero",
        text,
        true,
        {"zero_pivot"}},
       of_solver<&solver_options::pivot_tolerance>},
      {{"pivot_boost",
        "For a preconditioner by itself: the relative size that such a pivot gets, or Cholesky's "
        "shift",
        text,
        true,
        {"boost"}},
       set_field<&named_options::pivot_boost>},
      {{"pivot_threshold", "The share of its column under which complete factors delay a pivot"},
       of_solver<&solver_options::pivot_threshold>},
      {{"null_space", "Columns that A annihilates", matrix}},
      {{"tolerance", "For the residual's norm over b's. The error of x may be 1000 times this"},
       of_solve<&krylov_options::relative_tolerance>},
      {{"absolute_tolerance", "A residual's norm at which any x passes"},
       of_solve<&krylov_options::absolute_tolerance>},
      {{"componentwise",
        "False tests the residual alone. True also wants x right on its own scale where b is tiny",
        flag},
       of_solve<&krylov_options::componentwise>},
      {{"estimate_error", "False trusts the factors or the preconditioner, and gives no estimate",
        flag},
       of_solver<&solver_options::estimate_error>},
      {{"reuse", "Whether a sequence may use earlier solutions, and factors of earlier values",
        flag},
       of_solver<&solver_options::reuse>},
      {{"max_iterations", "For each right-hand side"}, of_solve<&krylov_options::max_iterations>},
      {{"restart", "The iterations after which GMRES restarts"},
       of_solve<&krylov_options::restart>},
      {{"operation", "Whether to solve with A itself: plain, transposed or adjoint"},
       set_field<&named_options::operation>},
      {{"use_initial_guess", "Whether a solve starts from the contents of x", flag},
       of_solve<&krylov_options::use_initial_guess>},
      {{"numbering", "What messages count rows from, 0 or 1"},
       of_solver<&solver_options::numbering>},
      {{"emulate_double", "Whether a device with no double precision may emulate it", flag},
       of_solver<&solver_options::emulate_double>}};
}

}  // namespace
}  // namespace clsolve::detail

namespace clsolve {

std::vector<option_description> list_options() {
  std::vector<option_description> all;
  for (detail::option_entry& entry : detail::all_options())
    all.emplace_back(std::move(entry.summary));
  return all;
}

void named_options::set(std::string_view name, std::string_view value) {
  using namespace detail;
  const std::vector<option_entry> table = all_options();
  choices<const option_entry*> all;
  for (const option_entry& entry : table) {
    if (entry.set != nullptr) all.emplace_back(entry.summary.name, &entry);
    if (std::ranges::count(entry.summary.other_names, name) > 0) name = entry.summary.name;
  }
  const option_entry& entry = *chosen(all, name, "option");
  for (const auto& [option, other, word] : other_values)
    if (option == entry.summary.name && boost::iequals(other, value, std::locale::classic()))
      value = word;
  entry.set(*this, {entry.summary.name, value});
}

void named_options::set_matrix(std::string_view name, host_matrix<double> value) {
  const detail::choices<std::optional<host_matrix<double>>*> fields{
      {"coordinates", &solver.multigrid.coordinates},
      {"near_null", &solver.multigrid.near_null},
      {"gradient", &solver.multigrid.gradient},
      {"null_space", &solver.null_space}};
  *detail::chosen(fields, name, "option that takes a matrix") = std::move(value);
}

solver_options named_options::for_solver() const {
  detail::require(!pivot_boost, "only a preconditioner by itself takes a pivot_boost");
  solver_options chosen = solver;
  // GMRES refines what complete factors give, so they need no other iteration.
  const bool is_complete =
      !preconditioner.empty() && detail::preconditioner_named(preconditioner).is_complete;
  if (is_complete && (!solver.method || detail::is_iterative(*solver.method)))
    chosen.method = solver_method::direct;
  return chosen;
}

preconditioner_options named_options::for_preconditioner() const {
  detail::require(!solver.pivot_threshold, "only complete factors take a pivot_threshold");
  return {.fill = solver.fill.value_or(0),
          .ordering = solver.ordering,
          .memory_limit = solver.memory_limit,
          .pivot_tolerance = solver.pivot_tolerance.value_or(0),
          .pivot_boost = pivot_boost.value_or(0),
          .shift = pivot_boost.value_or(0),
          .block_size = solver.block_size,
          .single_precision = solver.single_precision,
          .multigrid = solver.multigrid};
}

const char* name_of(ordering order) {
  return detail::ordering_names.at(static_cast<std::size_t>(order));
}
const char* name_of(solve_outcome outcome) {
  return detail::outcome_names.at(static_cast<std::size_t>(outcome));
}

double figure_of(const solver_report& report, std::string_view name) {
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  return detail::chosen<double>({{"ok", report.ok()},
                                 {"converged", report.converged()},
                                 {"iterations", report.iterations()},
                                 {"relative_residual", report.relative_residual()},
                                 {"backward_error", report.backward_error()},
                                 {"forward_error", report.forward_error().value_or(none)},
                                 {"error_bound", report.error_bound().value_or(none)},
                                 {"nullity", report.nullity()},
                                 {"inconsistency", report.inconsistency().value_or(none)},
                                 {"unused_options", report.unused_options().size()}},
                                name, "figure");
}

}  // namespace clsolve
