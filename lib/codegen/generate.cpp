#include "codegen/generate.hpp"

#include "codegen/embedded.hpp"
#include "codegen/families.hpp"
#include "core/fail.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iterator>

namespace clsolve::detail {
namespace {

class source_writer {
 public:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    text_ += '\n';
  }
  template <class Value>
  void define(std::string_view name, const Value& value) {
    line("#define {} {}", name, value);
  }
  /// `#line` makes a build log point at the file.
  void include(std::string_view path) { line("#line 1 \"cl/{}\"\n{}", path, embedded_file(path)); }

  std::string take() { return std::move(text_); }

 private:
  std::string text_;
};

std::string_view name_of(element_type type) {
  constexpr std::array names{"float", "double", "complex_float", "complex_double",
                             "int",   "uint",   "long"};
  return names.at(static_cast<std::size_t>(type));
}

std::string_view name_of(operand_layout layout) {
  return std::array{"general", "column", "row"}.at(static_cast<std::size_t>(layout));
}

std::string_view macro_of(operand_layout layout) {
  return std::array{"GENERAL", "COLUMN_MAJOR", "ROW_MAJOR"}.at(static_cast<std::size_t>(layout));
}

void write_types(source_writer& out, element_type scalar) {
  const std::string_view real = name_of(real_type(scalar));
  if (is_double(scalar)) out.line("#pragma OPENCL EXTENSION cl_khr_fp64 : enable");
  out.line("typedef {} real;", real);
  out.line("typedef {}{} scalar;", real, is_complex(scalar) ? "2" : "");
  out.define("COMPLEX", static_cast<int>(is_complex(scalar)));
  out.define("REAL_MIN", is_double(scalar) ? "DBL_MIN" : "FLT_MIN");
  out.define("REAL_EPSILON", is_double(scalar) ? "DBL_EPSILON" : "FLT_EPSILON");
}

/// The vector type `reals`, and its rearrangements, which are spelled differently for each width.
void write_vectors(source_writer& out, element_type scalar, int lanes) {
  const element_type real = real_type(scalar);
  out.define("LANES", lanes);
  out.line("typedef {}{} reals;", name_of(real), lanes == 1 ? "" : std::to_string(lanes));
  // vload is a library call on PoCL. A type with the alignment of one element is a plain load.
  out.line("typedef reals unaligned_reals __attribute__((aligned({})));", size_of(real));

  // Component i of the result is component source(i) of a followed by b. They are named one by
  // one, because joining halves such as a.even crashes Oclgrind's check for uninitialised values.
  const auto rearrangement = [&](std::string_view name, auto source) {
    std::vector<std::string> parts;
    for (int i = 0; i < lanes; ++i) {
      parts.emplace_back(source(i) < lanes ? "(a)" : "(b)");
      if (lanes > 1) parts.back() += fmt::format(".s{:x}", source(i) % lanes);
    }
    out.line("#define {} (reals)({})", name, fmt::join(parts, ", "));
  };
  const auto zipped = [&](int i) { return i / 2 + i % 2 * lanes; };
  rearrangement("REVERSED(a)", [&](int i) { return lanes - 1 - i; });
  rearrangement("EVENS(a, b)", [](int i) { return 2 * i; });
  rearrangement("ODDS(a, b)", [](int i) { return 2 * i + 1; });
  rearrangement("ZIP_LOW(a, b)", zipped);
  rearrangement("ZIP_HIGH(a, b)", [&](int i) { return zipped(lanes + i); });
}

/// Batcher's odd-even merge sort of `size` keys, a power of two.
void write_network(source_writer& out, int size) {
  std::string pairs;
  for (int run = 1; run < size; run *= 2)
    for (int gap = run; gap >= 1; gap /= 2)
      for (int i = gap % run; i + gap < size; ++i)
        if ((i - gap % run) / gap % 2 == 0 && i / (2 * run) == (i + gap) / (2 * run))
          pairs += fmt::format(" ORDER_PAIR({}, {})", i, i + gap);
  out.line("#define NETWORK_{}{}", size, pairs);
}

/// Appends to `keys` each way of filling in the layouts of `key` from operand `next` on.
void add_layouts(std::vector<program_key>& keys, program_key key, const recipe& parts,
                 std::size_t next) {
  if (next == parts.operands.size()) return keys.push_back(key);
  for (const operand_layout layout : parts.operands[next].layouts) {
    key.layouts.at(next) = layout;
    add_layouts(keys, key, parts, next + 1);
  }
}

std::vector<program_key> all_keys(const tiles& t, element_type scalar) {
  std::vector<program_key> keys;
  for (int number = 0; number <= static_cast<int>(last_family); ++number) {
    const auto kind = static_cast<family>(number);
    const std::optional<recipe> parts = recipe_for({kind, scalar}, t);
    if (!parts) continue;
    if (parts->bucketed) {
      for (int order = smallest_bucket; order <= t.small_order; order *= 2)
        for (const bool exact : {false, true})
          if (!exact || has_exact_program(t, order))
            keys.push_back({.kind = kind, .scalar = scalar, .order = order, .exact = exact});
      continue;
    }
    for (const auto index : {element_type::int32, element_type::uint32, element_type::int64})
      if (parts->indexed || index == element_type::int32)
        add_layouts(keys, {kind, scalar, {}, index}, *parts, 0);
  }
  return keys;
}

}  // namespace

program_source generate(const program_key& key, const device_profile& profile) {
  const tiles t = tiles_for(profile, key.scalar);
  const std::optional<recipe> parts = recipe_for(key, t);
  if (!parts) fail(error_code::unsupported, "this kernel shape has no such program");

  std::string name = fmt::format("{}.{}", parts->name, name_of(key.scalar));
  source_writer out;
  write_types(out, key.scalar);
  write_vectors(out, key.scalar, t.lanes);
  out.define("CPU_SHAPE", static_cast<int>(t.cpu));
  out.define("GROUP", t.group);
  if (parts->bucketed) name += fmt::format(".{}{}", key.exact ? "" : "up_to_", key.order);
  if (parts->indexed) {
    out.line("typedef {} csr_index;", name_of(key.index));
    name += fmt::format(".{}", name_of(key.index));
  }
  for (std::size_t i = 0; i < parts->operands.size(); ++i) {
    out.line("#define {}_LAYOUT {}", parts->operands[i].name, macro_of(key.layouts.at(i)));
    name += fmt::format(".{}", name_of(key.layouts.at(i)));
  }
  for (const constant& c : parts->constants) out.define(c.name, c.value);

  for (const int size : parts->networks) write_network(out, size);

  out.include("common/kernel.cl");
  out.include(is_complex(key.scalar) ? "common/complex.cl" : "common/real.cl");
  out.include("common/matrix.cl");
  out.include("common/team.cl");
  for (const std::string_view file : parts->files) out.include(file);
  return {name, fmt::format("// {}, generated by clsolve\n{}", name, out.take())};
}

}  // namespace clsolve::detail

namespace clsolve {

std::vector<program_source> generate_sources(const device_profile& profile, element_type scalar) {
  detail::validate(profile);
  detail::require(detail::is_scalar(scalar), "programs are generated for scalar types only");
  std::vector<program_source> sources;
  for (const auto& key : detail::all_keys(detail::tiles_for(profile, scalar), scalar))
    sources.push_back(detail::generate(key, profile));
  return sources;
}

}  // namespace clsolve
