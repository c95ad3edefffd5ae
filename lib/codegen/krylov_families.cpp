#include "codegen/krylov_families.hpp"

#include "codegen/snippets.hpp"

namespace clsolve::detail {
namespace {

constexpr tunable krylov_group = group_size_named("krylov.group_size", tuning_workload::sparse);

void write_sums(program_writer& out) {
  write_lanes(out);
  write_teams(out);
  out.constants({{"GAIN", krylov_gain}});
  out.include("krylov/sums.cl");
}

void generate_cg(program_writer& out) {
  using namespace cg_scalar;
  using namespace cg_sum;
  write_sums(out);
  out.line("// Positions among the method's scalars, and among its sums.");
  out.constants({{"SQUARED_RESIDUAL", squared_residual},
                 {"ALPHA", alpha},
                 {"OLD_RHO", old_rho},
                 {"CARRIED", carried}});
  out.constants({{"R_Z", r_z}, {"P_Q", p_q}, {"R_R", r_r}});
  out.include("krylov/cg.cl");
}

void generate_bicgstab(program_writer& out) {
  using namespace bicgstab_scalar;
  using namespace bicgstab_sum;
  write_sums(out);
  out.line("// Positions among the method's scalars, and among its sums.");
  out.constants({{"SQUARED_RESIDUAL", squared_residual},
                 {"RHO", rho},
                 {"OMEGA", omega},
                 {"ALPHA", alpha},
                 {"OLD_RHO", old_rho},
                 {"CARRIED", carried}});
  out.constants(
      {{"SHADOW_R", shadow_r}, {"SHADOW_V", shadow_v}, {"T_R", t_r}, {"T_T", t_t}, {"R_R", r_r}});
  out.include("krylov/bicgstab.cl");
}

void generate_minres(program_writer& out) {
  using namespace minres_scalar;
  using namespace minres_state;
  using namespace minres_sum;
  write_sums(out);
  out.line("// Positions among the method's scalars, in its state, and among its sums.");
  out.constants({{"SQUARED_RESIDUAL", squared_residual},
                 {"NEXT_BETA", next_beta},
                 {"SIGN", sign},
                 {"FIRST_STATE", first_state}});
  out.constants({{"BETA", beta}, {"OLD_BETA", old_beta}, {"COSINE", cosine}, {"SINE", sine}});
  out.constants({{"ABOVE", above}, {"TWO_ABOVE", two_above}, {"PHI", phi}, {"STATE_SIZE", size}});
  out.constants({{"V", v}, {"OLD_V", old_v}, {"W", w}, {"OLD_W", old_w}});
  out.constants({{"V_Z", v_z}, {"Z_Q", z_q}, {"R_R", r_r}});
  out.include("krylov/minres.cl");
}

void generate_gmres(program_writer& out) {
  using namespace gmres_scalar;
  write_sums(out);
  out.line("// Positions among the scalars that the host reads.");
  out.constants({{"RESIDUAL", residual}, {"SUBDIAGONAL", subdiagonal}, {"DIAGONAL", diagonal}});
  out.constants({{"AT_ONCE", gmres_vectors_at_once}});
  out.include("krylov/gmres.cl");
}

}  // namespace

namespace families {
constinit const family cg{"cg", generate_cg, &krylov_group, {&krylov_groups_per_unit}};
constinit const family bicgstab{
    "bicgstab", generate_bicgstab, &krylov_group, {&krylov_groups_per_unit}};
constinit const family gmres{"gmres", generate_gmres, &krylov_group, {&krylov_groups_per_unit}};
constinit const family minres{"minres", generate_minres, &krylov_group, {&krylov_groups_per_unit}};
}  // namespace families

}  // namespace clsolve::detail
