#include "doctor/family_cases.hpp"

#include <clsolve/source.hpp>

#include <algorithm>
#include <set>

namespace clsolve::doctor {
namespace {

std::set<std::string> families_of(const context& ctx) {
  std::set<std::string> families;
  // Those that work on indices are listed only under float.
  for (const element_type type : {element_type::float32, element_type::float64}) {
    if (type == element_type::float64 && !ctx.device().supports_double()) continue;
    for (const program_source& program : generate_sources(ctx.profile(), type))
      families.insert(program.name.substr(0, program.name.find('.')));
  }
  return families;
}

}  // namespace

std::vector<family_case> family_cases(const context& ctx) {
  const bool in_double = ctx.device().supports_double();
  std::vector<family_case> cases = in_double ? dense_cases<double>() : dense_cases<float>();
  std::ranges::move(in_double ? sparse_cases<double>() : sparse_cases<float>(),
                    std::back_inserter(cases));
  const std::set<std::string> used = families_of(ctx);
  for (family_case& c : cases)
    std::erase_if(c.families, [&](const std::string& name) { return !used.contains(name); });
  std::erase_if(cases, [](const family_case& c) { return c.families.empty(); });
  return cases;
}

}  // namespace clsolve::doctor
