#include "runtime/kernel_sets.hpp"

#include "codegen/accuracy_families.hpp"
#include "codegen/batch_families.hpp"
#include "codegen/blas_families.hpp"
#include "codegen/block_families.hpp"
#include "codegen/direct_families.hpp"
#include "codegen/factor_families.hpp"
#include "codegen/generate.hpp"
#include "codegen/krylov_families.hpp"
#include "codegen/lapack_families.hpp"
#include "codegen/member_families.hpp"
#include "codegen/multigrid_families.hpp"
#include "codegen/solver_families.hpp"
#include "codegen/sparse_families.hpp"
#include "core/fail.hpp"

#include <set>

namespace clsolve::detail {
namespace {

using family_list = std::vector<const family*>;

family_list joined(std::initializer_list<family_list> lists) {
  family_list all;
  for (const family_list& one : lists) all.insert(all.end(), one.begin(), one.end());
  return all;
}

}  // namespace

std::vector<set_of_families> all_kernel_sets() {
  namespace f = families;
  const family_list vectors{&f::vector, &f::copy, &f::geadd, &f::check_diagonal};
  const family_list products{&f::gemm, &f::gemm_pack, &f::gemv, &f::member_gemm};
  const family_list triangles =
      joined({{&f::trsm, &f::trsv, &f::member_trsm, &f::copy, &f::check_diagonal}, products});
  const family_list lu =
      joined({{&f::getrf, &f::getrf_tall, &f::tournament, &f::laswp}, triangles});
  const family_list cholesky = joined({{&f::potrf}, triangles});
  const family_list verdict =
      joined({vectors, {&f::dense_residual, &f::gmres, &f::lange, &f::lacn2, &f::iamax}});

  const family_list patterns{&f::patterns, &f::analysis};
  const family_list krylov = joined({vectors, {&f::check_csr, &f::spmv, &f::sparse_residual}});
  const family_list incomplete{&f::check_csr, &f::gather,  &f::ilu,           &f::sptrsv,
                               &f::vector,    &f::permute, &f::check_diagonal};
  const family_list levels = joined({vectors,
                                     {&f::check_csr, &f::multigrid, &f::packed, &f::spgemm,
                                      &f::transfers, &f::sort_rows, &f::spmv, &f::transpose}});
  const family_list coarsening{&f::patterns, &f::aggregates, &f::nodes, &f::sort_rows};
  const family_list fronts{&f::fronts, &f::front_search};
  const family_list complete =
      joined({fronts, {&f::front_values, &f::front_solve, &f::gmres}, krylov});
  const family_list automatic{&f::cg,      &f::bicgstab,   &f::minres,      &f::permute,
                              &f::convert, &f::new_values, &f::sparse_batch};
  const family_list every(all_families().begin(), all_families().end());

  return {
      {"triangular_solve", triangles},
      {"lu", lu},
      {"cholesky", cholesky},
      {"sort_rows", {&f::check_csr, &f::sort_rows}},
      {"sparse_factors", incomplete, {}, patterns},
      {"cg", joined({{&f::cg}, krylov})},
      {"bicgstab", joined({{&f::bicgstab}, krylov})},
      {"gmres", joined({{&f::gmres}, krylov})},
      {"solver", joined({complete, levels, incomplete, automatic}), fronts,
       joined({coarsening, patterns})},
      {"minres", joined({{&f::minres}, krylov})},
      {"amg", levels, {}, coarsening},
      {"products", joined({products, vectors, {&f::check_csr, &f::spmv, &f::spmm}})},
      {"ldl", joined({{&f::sytrf, &f::laswp, &f::pivot_product}, triangles})},
      {"least_squares",
       joined({{&f::geqrf, &f::geqp2, &f::permute, &f::laswp}, triangles, verdict})},
      {"tridiagonal", {&f::gtsv, &f::gtsv_links, &f::check_diagonal}},
      {"dense_solve",
       joined({lu, cholesky, verdict, {&f::convert, &f::pivot_product, &f::permute}}),
       joined({lu, verdict})},
      {"batches",
       {&f::small_batch, &f::member_steps, &f::member_gemm, &f::member_trsm, &f::member_factor}},
      {"direct",
       joined({complete, {&f::front_border, &f::selected_inverse, &f::pivot_product, &f::permute}}),
       fronts},
      {"blocks", joined({{&f::bsrmv, &f::block_factors}, krylov}), {}, patterns},
      {"sparse_batch", joined({{&f::sparse_batch}, complete})},
      {"all", every, every, joined({coarsening, patterns})}};
}

std::vector<program_key> programs_in(const std::vector<kernel_set>& sets, element_type scalar,
                                     const device_profile& profile,
                                     const precompile_options& options) {
  std::vector<program_key> first;
  std::vector<program_key> later;
  std::set<std::pair<const family*, element_type>> seen;
  const auto add = [&](const std::vector<const family*>& list, element_type type) {
    for (const family* kernels : list) {
      if (!seen.emplace(kernels, type).second) continue;
      for (const auto& [key, source] : programs_of(*kernels, {profile, type})) {
        const std::optional<int> index = key.find("index");
        // A key that leaves it unset has int32.
        if (index && *index != static_cast<int>(options.index)) continue;
        const bool is_other =
            source.name.find(options.order == layout::row_major ? ".column" : ".row") !=
            std::string::npos;
        (is_other ? later : first).push_back(key);
      }
    }
  };
  const std::vector<set_of_families> all = all_kernel_sets();
  for (const kernel_set set : sets) {
    require(to_size(static_cast<int>(set)) < all.size(), "there is no such set of kernels");
    const set_of_families& chosen = all[static_cast<std::size_t>(set)];
    add(chosen.own, scalar);
    add(chosen.of_patterns, element_type::float32);
    add(chosen.single, single_type(scalar));
  }
  first.insert(first.end(), later.begin(), later.end());
  return first;
}

}  // namespace clsolve::detail
