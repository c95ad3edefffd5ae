#include "codegen/generate.hpp"

#include "codegen/tuning.hpp"
#include "core/fail.hpp"

namespace clsolve::detail {
namespace {

void write_prelude(program_writer& out) {
  const element_type scalar = out.target().scalar;
  const std::string_view real = type_name(real_type(scalar));
  if (is_double(scalar)) out.line("#pragma OPENCL EXTENSION cl_khr_fp64 : enable");
  out.line("typedef {} real;", real);
  out.line("typedef {}{} scalar;", real, is_complex(scalar) ? "2" : "");
  out.line("#define REAL_MIN {}_MIN", is_double(scalar) ? "DBL" : "FLT");
  out.line("#define REAL_EPSILON {}_EPSILON", is_double(scalar) ? "DBL" : "FLT");
  out.line("#define CPU_SHAPE {}", out.cpu() ? 1 : 0);
  out.include("common/kernel.cl");
  out.include(out.cpu() ? "common/grid_cpu.cl" : "common/grid_gpu.cl");
  out.include(is_complex(scalar) ? "common/complex.cl" : "common/real.cl");
}

}  // namespace

generated_program generate(const program_key& key, const device_profile& profile) {
  program_writer out(key, profile);
  write_prelude(out);
  key.kernels->generate(out);
  return out.finish();
}

std::vector<std::pair<program_key, program_source>> programs_of(const family& kernels,
                                                                const kernel_target& target) {
  std::vector<std::pair<program_key, program_source>> programs;
  if (kernels.is_for != nullptr && !kernels.is_for(target)) return programs;
  std::vector<program_key> keys{{kernels, target.scalar}};
  for (std::size_t k = 0; k < keys.size(); ++k) {
    generated_program program = generate(keys[k], target.profile);
    programs.emplace_back(keys[k], std::move(program.source));
    keys.insert(keys.end(), program.alternatives.begin(), program.alternatives.end());
  }
  return programs;
}

std::size_t next_kernel(std::string_view source) {
  constexpr std::string_view mark = "KERNEL ";
  for (std::size_t at = 0; (at = source.find(mark, at)) != std::string_view::npos;) {
    at += mark.size();
    // Otherwise this is the macro's own definition.
    if (!source.substr(at).starts_with("kernel ")) return at;
  }
  return std::string_view::npos;
}

}  // namespace clsolve::detail

namespace clsolve {

std::vector<program_source> generate_sources(const device_profile& profile, element_type scalar) {
  using namespace detail;
  validate(profile);
  require(is_scalar(scalar), "programs are generated for scalar types only");
  std::vector<program_source> sources;
  for (const family* kernels : all_families())
    for (auto& [key, source] : programs_of(*kernels, {profile, scalar}))
      sources.push_back(std::move(source));
  std::ranges::sort(sources, {}, &program_source::name);
  return sources;
}

}  // namespace clsolve
