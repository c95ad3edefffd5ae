#include "command/outputs.hpp"

#include "command/console.hpp"

namespace clsolve::command {
namespace {

namespace fs = std::filesystem;

/// The endings of the formats in which programs keep arrays, tables or pictures.
constexpr std::array foreign_endings{
    ".7z",  ".arrow", ".bz2",         ".cra",  ".csa",     ".cua",     ".lz4",   ".psa",
    ".pua", ".rra",   ".sav",         ".xlsb", ".xlsm",    ".feather", ".fits",  ".h5",
    ".hb",  ".hdf",   ".hdf5",        ".jld",  ".jld2",    ".json",    ".m",     ".mat",
    ".nc",  ".npz",   ".ods",         ".op4",  ".parquet", ".pdf",     ".petsc", ".pickle",
    ".pkl", ".png",   ".pt",          ".pth",  ".rb",      ".rda",     ".rdata", ".rds",
    ".rsa", ".rua",   ".safetensors", ".svg",  ".tar",     ".tgz",     ".tsv",   ".vtk",
    ".vtu", ".xls",   ".xlsx",        ".xml",  ".xz",      ".zip",     ".zst"};

void check_output(const std::string& path, std::string_view what, const solve_options& o) {
  if (path.empty()) return;
  const fs::path folder = fs::absolute(path).parent_path();
  if (!fs::is_directory(folder)) refuse("{}: there is no folder {}", path, folder.string());
  if (fs::is_directory(path)) refuse("{}: this is a folder, not a file", path);
  for (const auto& [input, name] : {std::pair{o.matrix, "matrix"},
                                    {o.right_hand_side, "right-hand side"},
                                    {o.value_of("near_null"), "near-null vectors"},
                                    {o.value_of("null_space"), "null space"},
                                    {o.value_of("coordinates"), "coordinates"},
                                    {o.value_of("gradient"), "gradient"},
                                    {o.value_of("profile_file"), "profile"}})
    require_apart(path, what, input, name);
}

void check_plot(const solve_options& o) {
  check_output(o.plot, "plot", o);
  if (fs::path(o.plot).extension() != ".svg" && fs::path(o.plot).extension() != ".SVG")
    refuse("{}: the plot is SVG, so its name must end in .svg", o.plot);
  for (const std::string& other : {o.solution, o.initial_guess})
    if (!other.empty() &&
        fs::weakly_canonical(fs::absolute(other)) == fs::weakly_canonical(fs::absolute(o.plot)))
      refuse("{}: the plot needs a file of its own", o.plot);
}

}  // namespace

void require_apart(const std::string& output, std::string_view what, const std::string& input,
                   std::string_view what_input) {
  if (std::error_code absent; fs::equivalent(output, input, absent))
    refuse("{}: the {} would replace the {}", output, what, what_input);
}

files::output_format solution_format(const solve_options& o) {
  const fs::path path = o.solution;
  const std::string extension =
      (path.extension() == ".gz" ? path.stem() : path).extension().string();
  const std::string ending =
      o.solution_format.empty() ? detail::lower_case(extension) : "." + o.solution_format;
  if (ending == ".npy") return files::output_format::npy;
  if (ending == ".csv") return files::output_format::csv;
  if (std::ranges::count(foreign_endings, ending) > 0)
    refuse(
        "{}: clsolve does not write {} files; end the name in .mtx, .npy, .csv or .text, or "
        "give --output-format",
        o.solution, extension);
  return ending == ".text" ? files::output_format::text : files::output_format::matrix_market;
}

void check_outputs(const solve_options& o) {
  check_output(o.solution, "solution", o);
  if (!o.plot.empty()) check_plot(o);
  solution_format(o);
}

}  // namespace clsolve::command
