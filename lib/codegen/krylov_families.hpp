#pragma once

#include "codegen/family.hpp"

// The families of cl/krylov. A method's scalars and sums stay on the device, and its generator and
// its launcher both take their positions from here. The host reads the scalars before `on_host`.

namespace clsolve::detail {

namespace families {
extern const family cg;
extern const family bicgstab;
extern const family gmres;
extern const family minres;
}  // namespace families

/// Each group of a kernel reads the partial sums of all the groups of the last, so a GPU gets only
/// as many as it holds at once.
inline constexpr tunable krylov_groups_per_unit{.name = "krylov.groups_per_unit",
                                                .range = {1, 64},
                                                .cpu_default = 16,
                                                .gpu_default = 4,
                                                .gpu_trials = {2, 4, 8},
                                                .workload = tuning_workload::sparse};

/// The first scalar of each method. They all start from zero.
constexpr int krylov_gain = 0;

namespace cg_scalar {
enum : int { gain = krylov_gain, squared_residual, alpha, old_rho, carried, count };
constexpr int on_host = old_rho;
}  // namespace cg_scalar
namespace cg_sum {
enum : int { p_q, r_z, r_r, count };
}

namespace bicgstab_scalar {
enum : int { gain = krylov_gain, squared_residual, rho, omega, alpha, old_rho, carried, count };
constexpr int on_host = alpha;
}  // namespace bicgstab_scalar
namespace bicgstab_sum {
enum : int { shadow_v, t_r, t_t, shadow_r, r_r, count };
}

/// Positions in the state that one iteration of MINRES leaves to the next.
namespace minres_state {
enum : int { beta, old_beta, cosine, sine, above, two_above, phi, v, old_v, w, old_w, size };
}
namespace minres_scalar {
enum : int { gain = krylov_gain, squared_residual, next_beta, sign, first_state };
constexpr int on_host = sign;
constexpr int count = first_state + 2 * minres_state::size;
}  // namespace minres_scalar
namespace minres_sum {
enum : int { v_z, z_q, r_r, count };
}

namespace gmres_scalar {
/// The last two are the Hessenberg matrix's newest entries, before and after their rotation.
enum : int { gain = krylov_gain, residual, subdiagonal, diagonal, count };
}  // namespace gmres_scalar
/// GMRES takes this many vectors of the basis at a time, so that w is read less often.
constexpr int gmres_vectors_at_once = 4;

}  // namespace clsolve::detail
