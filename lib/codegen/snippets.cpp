#include "codegen/snippets.hpp"

#include "codegen/tuning.hpp"

#include <fmt/ranges.h>

namespace clsolve::detail {
namespace {

operand_layout write_accessor(program_writer& out, std::string_view name,
                              std::initializer_list<operand_layout> layouts) {
  constexpr std::array labels{"general", "column", "row"};
  constexpr std::array constants{"GENERAL", "COLUMN_MAJOR", "ROW_MAJOR"};
  std::vector<program_writer::option> options;
  for (const operand_layout layout : layouts)
    options.push_back({static_cast<int>(layout), labels.at(static_cast<std::size_t>(layout))});
  const int chosen = options.size() == 1 ? options[0].value : out.choose(name, options);

  std::string lower_case(name);
  for (char& c : lower_case) c = static_cast<char>(c - 'A' + 'a');
  out.line("enum {{ {}_LAYOUT = {} }};", name, constants.at(to_size(chosen)));
  out.line("INLINE matrix open_{}(global scalar* buffer, global const long* table, long8 view) {{",
           lower_case);
  out.line("  return member_of(buffer, table, view, GROUP_Z, {}_LAYOUT);\n}}", name);
  return static_cast<operand_layout>(chosen);
}

/// Component i of the result is component `source(i)` of a followed by b. They are named one by
/// one, because joining halves such as a.even crashes Oclgrind's check for uninitialised values.
template <class Source>
void write_rearrangement(program_writer& out, int lanes, std::string_view signature,
                         Source source) {
  std::vector<std::string> parts;
  for (int i = 0; i < lanes; ++i) {
    parts.emplace_back(source(i) < lanes ? "a" : "b");
    if (lanes > 1) parts.back() += fmt::format(".s{:x}", source(i) % lanes);
  }
  out.line("INLINE reals {} {{\n  return (reals)({});\n}}", signature, fmt::join(parts, ", "));
}

/// Batcher's odd-even merge sort of `size` keys that are in sorted runs already. Both numbers are
/// powers of two. A line's pairs are independent.
void write_network(program_writer& out, int size, int sorted_run) {
  out.line("INLINE void sort_{}_keys(sort_key* key) {{", size);
  for (int run = sorted_run; run < size; run *= 2) {
    for (int gap = run; gap >= 1; gap /= 2) {
      std::string pairs;
      for (int i = gap % run; i + gap < size; ++i)
        if ((i - gap % run) / gap % 2 == 0 && i / (2 * run) == (i + gap) / (2 * run))
          pairs += fmt::format(" order_pair(key, {}, {});", i, i + gap);
      out.line(" {}", pairs);
    }
  }
  out.line("}}");
}

}  // namespace

operand_layout write_operand(program_writer& out, std::string_view name) {
  return write_accessor(out, name,
                        {operand_layout::column, operand_layout::row, operand_layout::general});
}

operand_layout write_column_operand(program_writer& out, std::string_view name) {
  return write_accessor(out, name, {operand_layout::column, operand_layout::general});
}

operand_layout write_any_operand(program_writer& out, std::string_view name) {
  return write_accessor(out, name, {operand_layout::general});
}

void write_sub_groups(program_writer& out) {
  const bool wanted = !out.cpu() && out.target().tuned(use_sub_groups) == 1;
  if (wanted) out.want_sub_groups();
  out.line("#define WANTS_SUB_GROUPS {}", wanted ? 1 : 0);
  out.include("common/sub_groups.cl");
}

void write_teams(program_writer& out) {
  write_sub_groups(out);
  out.include("common/team.cl");
}

void write_increment(program_writer& out) {
  const bool strided = out.flag("strided");
  out.line("// The distance between a vector's elements.");
  out.line("INLINE long increment(long given) {{ return {}; }}", strided ? "given" : "1");
}

void write_leading_bits(program_writer& out) {
  const bool wide = is_double(out.target().scalar);
  out.constants({{"LEADING_FRACTION_BITS", wide ? 20 : 23}});
  out.line("INLINE int leading_bits(real a) {{ return {}; }}",
           wide ? "(int)(as_long(a) >> 32)" : "as_int(a)");
  out.line("INLINE real from_leading_bits(int bits) {{ return {}; }}",
           wide ? "as_double((long)bits << 32)" : "as_float(bits)");
}

void write_csr_index(program_writer& out) {
  std::vector<program_writer::option> options;
  for (const auto type : {element_type::int32, element_type::uint32, element_type::int64})
    options.push_back({static_cast<int>(type), std::string(type_name(type))});
  const auto chosen = static_cast<element_type>(out.choose("index", options));
  out.line("typedef {} csr_index;", type_name(chosen));
}

void write_stored(program_writer& out, bool single) {
  const bool complex = is_complex(out.target().scalar);
  const auto conversion = [&](std::string_view real) {
    if (!single) return std::string();
    return complex ? fmt::format("convert_{}2", real) : fmt::format("({})", real);
  };
  out.line("typedef {}{} stored;", single ? "float" : "scalar", single && complex ? "2" : "");
  out.line("INLINE stored to_stored(scalar a) {{ return {}(a); }}", conversion("float"));
  out.line("INLINE scalar from_stored(stored a) {{ return {}(a); }}", conversion("double"));
}

void write_lanes(program_writer& out, std::optional<int> count) {
  const element_type real = real_type(out.target().scalar);
  const int lanes = count.value_or(out.target().lanes());
  out.constants({{"LANES", lanes}});
  out.line("typedef {}{} reals;", type_name(real), lanes == 1 ? "" : std::to_string(lanes));
  out.line(
      "// vload is a library call on PoCL. With one element's alignment, this is a plain load.");
  out.line("typedef reals unaligned_reals __attribute__((aligned({})));", size_of(real));
  out.line("INLINE bool all_at_most(reals a, real limit) {{ return {}; }}",
           lanes == 1 ? "a <= limit" : "all(a <= limit)");

  const auto zipped = [&](int i) { return i / 2 + i % 2 * lanes; };
  write_rearrangement(out, lanes, "reversed(reals a)", [&](int i) { return lanes - 1 - i; });
  write_rearrangement(out, lanes, "evens(reals a, reals b)", [](int i) { return 2 * i; });
  write_rearrangement(out, lanes, "odds(reals a, reals b)", [](int i) { return 2 * i + 1; });
  if (is_complex(out.target().scalar)) {
    write_rearrangement(out, lanes, "zip_low(reals a, reals b)", zipped);
    write_rearrangement(out, lanes, "zip_high(reals a, reals b)",
                        [&](int i) { return zipped(lanes + i); });
  }
  out.include(is_complex(out.target().scalar) ? "common/lanes_complex.cl" : "common/lanes_real.cl");
}

void write_sorting_networks(program_writer& out, int longest) {
  const auto sorted_run = [](int size) { return size == 8 ? 1 : size / 2; };
  for (int size = 8; size <= longest; size *= 2) write_network(out, size, sorted_run(size));
  out.line("// The keys after the first `count` are larger than those, and in order.");
  out.line("INLINE void sort_keys(sort_key* key, int count) {{");
  for (int size = 8; size <= longest; size *= 2) {
    // A GPU has the keys in registers, which cannot be indexed.
    out.line("  {} for (int first = 0; first < {}; first += {})",
             out.cpu() ? "ROLLED" : "_Pragma(\"unroll\")", longest, size);
    out.line("    if (first + {} < count) sort_{}_keys(key + first);", sorted_run(size), size);
  }
  out.line("}}");
}

}  // namespace clsolve::detail
