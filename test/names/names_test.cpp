// Clang lets a program overload or hide OpenCL C's own names, but some vendors' compilers do not.

#include <clsolve/source.hpp>

#include "names/clashes.hpp"

#define BOOST_TEST_MODULE names
#include <boost/test/unit_test.hpp>

namespace clsolve::names {
namespace {

std::string names_in(std::string_view program) {
  std::set<std::string> names;
  for (const clash& found : clashes_in(program)) names.insert(found.name);
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : " ") + name;
  return list;
}

BOOST_AUTO_TEST_CASE(no_program_takes_a_name_of_opencl_c) {
  std::set<clash> all;
  for (const char* name : {"nvidia", "nvidia-hopper", "amd-wave32", "amd-wave64", "intel",
                           "intel-no-fp64", "other-gpu", "cpu-128", "cpu-256", "cpu-512"}) {
    const device_profile profile = default_profile(name);
    for (int type = 0; type < 4; ++type) {
      const auto sources = generate_sources(profile, static_cast<element_type>(type));
      BOOST_TEST(!sources.empty());
      for (const program_source& source : sources) all.merge(clashes_in(source.text));
    }
  }
  for (const auto& [file, line, name] : all)
    BOOST_ERROR(file << ':' << line << " takes the name " << name);
}

BOOST_AUTO_TEST_CASE(each_kind_of_declaration_is_seen) {
  const std::initializer_list<std::pair<const char*, const char*>> planted{
      {"INLINE void rotate(global scalar* state) {}", "rotate"},
      {"static float* select(float* a) { return a; }", "select"},
      {"float mad24(float a);", "mad24"},
      {"KERNEL normalize(VECTOR(w)) {}", "normalize"},
      {"#define MAKE(T) T* shuffle2(T* a) \\\n { return a; }\n", "shuffle2"},
      {"#define min(a, b) ((a) < (b) ? (a) : (b))\n", "min"},
      {"#define M_PI_F 3\n#define inline\n#define CLK_MINE 1\n", "CLK_MINE M_PI_F inline"},
      {"#define TWICE(a, step, local) (2 * a)\n", "local step"},
      {"typedef float2 complex; typedef struct { int a; } float4x4;", "complex float4x4"},
      {"typedef struct { long length; } row;", "length"},
      {"enum { first = 1, NAN };", "NAN"},
      {"void f() { const real a = 1, dot = 2; int quad[4]; bool pipe; }", "dot pipe quad"},
      {"void f() { long INT_MAX; real __mine = 1, _Mine = 2; }", "INT_MAX _Mine __mine"},
      {"void f(long distance, scalar half, int* uniform) {}", "distance half uniform"},
      {"void f() { UNROLLED(sign, 4) g(); }", "sign"},
      {"#if 0\nvoid f(int convert_int4_sat_rte) {}\n#endif\n", "convert_int4_sat_rte"},
      {"#define ORDER(t) int t##_order\nvoid f(ORDER(memory)) {}", "memory_order"}};
  for (const auto& [program, names] : planted) BOOST_TEST(names_in(program) == names);
}

BOOST_AUTO_TEST_CASE(a_clash_is_given_its_place_and_proper_uses_are_none) {
  const std::set<clash> found = clashes_in(
      "#line 1 \"cl/a.cl\"\n"
      "// A step of any length.\n"
      "#define SYNC \\\n barrier(CLK_LOCAL_MEM_FENCE)\n"
      "uint f(global const uint* a) { return INT_MAX == 2 * abs((uint)*a); }\n"
      "int all;\n");
  BOOST_TEST((found == std::set<clash>{{"cl/a.cl", 5, "all"}}));
}

}  // namespace
}  // namespace clsolve::names
