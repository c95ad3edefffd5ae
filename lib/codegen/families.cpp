#include "codegen/families.hpp"

namespace clsolve::detail {
namespace {

operand any_layout(std::string_view name) {
  return {name, {operand_layout::column, operand_layout::row, operand_layout::general}};
}

/// A vector, or a matrix that its launcher transposes if it is row-major.
operand never_row_major(std::string_view name) {
  return {name, {operand_layout::column, operand_layout::general}};
}

recipe update_cpu(const tiles& t) {
  return {"update",
          {"common/lanes.cl", "dense/strips.cl", "dense/update_cpu.cl"},
          {any_layout("A"), never_row_major("C")},
          {{"TILE_ROWS", t.tile_rows},
           {"TILE_COLS", t.tile_cols},
           {"BLOCK_ROWS", t.update_rows},
           {"DEPTH", t.update_depth}}};
}

recipe update_gpu(const tiles& t) {
  return {"update",
          {"dense/update_gpu.cl"},
          {any_layout("A"), any_layout("B")},
          {{"TILE_ROWS", t.tile_rows},
           {"TILE_COLS", t.tile_cols},
           {"BLOCK_ROWS", t.update_rows},
           {"BLOCK_COLS", t.update_cols},
           {"DEPTH", t.update_depth},
           {"RUN", t.run}}};
}

recipe update_vector(const tiles& t) {
  recipe r{"update_vector", {"dense/update_vector_gpu.cl"}, {any_layout("A")}};
  if (t.cpu) r.files = {"common/lanes.cl", "dense/update_vector_cpu.cl"};
  r.constants = {{"BLOCK_ROWS", t.vector_rows}};
  return r;
}

recipe swap_rows(const tiles& t) {
  recipe r{"swap_rows", {"dense/swap_rows.cl", "dense/swap_rows_gpu.cl"}};
  if (t.cpu) {
    r.files = {"common/lanes.cl", "dense/swap_rows.cl", "dense/swap_rows_cpu.cl"};
    r.operands = {any_layout("A")};
  }
  r.constants = {{"COLUMNS", t.swap_cols}};
  return r;
}

recipe small_batch(const tiles& t, int order, bool exact) {
  recipe r{"small_batch",
           {"dense/pivot_record.cl", "dense/small_batch.cl", "dense/small_batch_gpu.cl"}};
  if (t.cpu)
    r.files = {"common/lanes.cl", "dense/pivot_record.cl", "dense/small_batch.cl",
               "dense/interleave.cl", "dense/small_batch_cpu.cl"};
  r.constants = {{"ORDER", order},
                 {"EXACT", exact ? 1 : 0},
                 {"SYSTEMS", small_systems(t, order)},
                 {"COLUMNS", small_columns(t, order)}};
  r.bucketed = true;
  return r;
}

recipe sort_rows(const tiles& t) {
  return {.name = "sort_rows",
          .files = {"sparse/csr.cl", "sparse/sort_keys.cl",
                    t.cpu ? "sparse/sort_rows_cpu.cl" : "sparse/sort_rows_gpu.cl"},
          .constants = {{"SHORT_ROW", t.short_row},
                        {"TILE", t.sort_tile},
                        {"CLASSES", sort_classes(t)}},
          .indexed = true,
          .networks = t.cpu ? std::vector{8, 16, 32} : std::vector{8, 16}};
}

recipe csr_product(std::string_view name, bool of_moduli) {
  return {.name = name,
          .files = {"sparse/csr.cl", "sparse/multiply.cl"},
          .operands = {never_row_major("VECTORS")},
          .constants = {{"OF_MODULI", of_moduli ? 1 : 0}},
          .indexed = true};
}

/// For a kernel that runs over a sparse triangle's schedule.
recipe scheduled(const tiles& t, recipe r) {
  r.files.insert(r.files.begin(), {"sparse/triangle.cl", "sparse/schedule.cl"});
  r.constants.push_back({"ONE_LAUNCH", t.one_launch ? 1 : 0});
  r.constants.push_back({"PROGRESS_HEADER", progress_header});
  return r;
}

recipe krylov(std::string_view name, std::string_view file) {
  return {name, {"common/lanes.cl", "krylov/sums.cl", file}};
}

}  // namespace

std::optional<recipe> recipe_for(const program_key& key, const tiles& t) {
  switch (key.kind) {
    case family::copy:
      return recipe{"copy",
                    {"dense/copy.cl"},
                    {any_layout("FROM"), never_row_major("TO")},
                    {{"TILE", t.copy_tile}}};
    case family::check_diagonal:
      return recipe{"check_diagonal", {"dense/pivot_record.cl", "dense/check_diagonal.cl"}};
    case family::find_pivot:
      return recipe{"find_pivot",
                    {"common/lanes.cl", "dense/pivot_search.cl", "dense/find_pivot.cl"},
                    {never_row_major("X")}};
    case family::swap_rows: return swap_rows(t);
    case family::pack:
      if (!t.cpu) return std::nullopt;
      return recipe{"pack", {"dense/pack.cl"}, {any_layout("B")}, {{"TILE_COLS", t.tile_cols}}};
    case family::update: return t.cpu ? update_cpu(t) : update_gpu(t);
    case family::update_vector: return update_vector(t);
    case family::substitute:
      if (t.cpu) return std::nullopt;
      return recipe{"substitute",
                    {"dense/substitute.cl"},
                    {any_layout("L"), any_layout("B")},
                    {{"BLOCK", t.local_block}, {"COLUMNS", t.substitute_cols}}};
    case family::solve_strip:
      if (!t.cpu) return std::nullopt;
      return recipe{
          "solve_strip",
          {"common/lanes.cl", "dense/strips.cl", "dense/solve_strip.cl"},
          {any_layout("B")},
          {{"TILE_ROWS", t.tile_rows}, {"TILE_COLS", t.tile_cols}, {"BLOCK", t.strip_block}}};
    case family::solve_vector:
      if (!t.cpu) return std::nullopt;
      return recipe{"solve_vector",
                    {"common/lanes.cl", "dense/update_vector_cpu.cl", "dense/solve_vector.cl"},
                    {any_layout("A")},
                    {{"BLOCK_ROWS", t.vector_rows}}};
    case family::cholesky_block:
      return recipe{"cholesky_block",
                    {"dense/pivot_record.cl", "dense/cholesky_block.cl"},
                    {any_layout("A")},
                    {{"BLOCK", t.local_block}}};
    case family::small_batch:
      return small_batch(t, std::max(key.order, smallest_bucket), key.exact);
    case family::column_sizes:
      return recipe{"column_sizes",
                    {"dense/column_sizes.cl"},
                    {any_layout("A")},
                    {{"BLOCK_COLS", t.vector_rows}}};
    case family::condition: return recipe{"condition", {"dense/condition.cl"}};
    case family::convert:
      if (!is_double(key.scalar)) return std::nullopt;
      return recipe{"convert", {"dense/convert.cl"}};
    case family::lu_panel:
      return recipe{"lu_panel", {"common/lanes.cl", "dense/pivot_search.cl", "dense/lu_panel.cl"}};
    case family::check_csr:
      return recipe{"check_csr", {"sparse/csr.cl", "sparse/check_csr.cl"}, {}, {}, true};
    case family::sort_rows: return sort_rows(t);
    case family::multiply: return csr_product("multiply", false);
    case family::multiply_moduli: return csr_product("multiply_moduli", true);
    case family::gather:
      return recipe{"gather", {"sparse/triangle.cl", "sparse/sources.cl", "sparse/gather.cl"}};
    case family::sparse_solve:
      return scheduled(t, {"sparse_solve",
                           {t.cpu ? "sparse/sparse_solve_cpu.cl" : "sparse/sparse_solve_gpu.cl"},
                           {never_row_major("VECTORS")},
                           {{"ROW_SHARE", t.row_share}}});
    case family::ilu:
      return scheduled(t, {"ilu",
                           {"sparse/sources.cl", "sparse/look_up.cl", "sparse/ilu.cl"},
                           {},
                           {{"TABLE_SHARE", t.table_share}, {"WINDOW", t.cpu ? t.room / 2 : 1}}});
    case family::vector: return recipe{"vector", {"krylov/vector.cl", "krylov/row_errors.cl"}};
    case family::cg: return krylov("cg", "krylov/cg.cl");
    case family::bicgstab: return krylov("bicgstab", "krylov/bicgstab.cl");
    case family::gmres: return krylov("gmres", "krylov/gmres.cl");
  }
  return std::nullopt;
}

}  // namespace clsolve::detail
