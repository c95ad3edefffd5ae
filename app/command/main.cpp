#include <clsolve/error.hpp>
#include <clsolve/precompile.hpp>

#include "command/commands.hpp"
#include "command/signals.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <set>

namespace clsolve::command {
namespace {

// Scotch's licence asks for its notice to be reachable from the interface.
constexpr const char* version_text =
    "clsolve " CLSOLVE_VERSION
#ifdef CLSOLVE_WITH_SCOTCH
    "\nIt uses Scotch, copyright ENSEIRB, INRIA and CNRS, under the CeCILL-C licence "
    "(http://www.cecill.info)."
#endif
    "\nThe file NOTICES that comes with it has the notices of the libraries that it uses.";

constexpr const char* matrix_help =
    "A file: Matrix Market, Harwell-Boeing, .mat, .npz, .npy, .tar.gz, PETSc, Abaqus, Octave, text "
    "or CSV. "
    "Or a built-in problem: poisson3d:N, convection3d:N or random:N";
constexpr const char* device_help = "A number from 'clsolve devices', gpu, cpu, or part of a name";
constexpr const char* profile_help = "A file from 'clsolve tune'. Default: the one that it saved";

void add_choice(CLI::App& app, const std::string& name, std::string& value, const std::string& help,
                const std::vector<std::string>& choices) {
  app.add_option(name, value, help)->transform(CLI::IsMember(choices, CLI::ignore_case));
}

/// The names are in the order of the enumeration.
template <class Enum>
void add_choice(CLI::App& app, const std::string& name, std::optional<Enum>& value,
                const std::string& help, const std::vector<std::string>& names) {
  const auto set = [&value, names](const std::string& given) { value = named<Enum>(names, given); };
  app.add_option_function<std::string>(name, set, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case));
}

void add_matrix(CLI::App& app, std::string& matrix, std::string& variable,
                files::reading_options& o) {
  app.add_option("MATRIX", matrix, matrix_help)->required();
  app.add_option("--variable", variable, "The matrix's name, in a file that holds several");
  add_choice(app, "--layout", o.layout, "What the lines of a matrix in text or CSV are",
             {"triplets", "dense", "abaqus"});
  add_choice(app, "--symmetry", o.symmetry,
             "How to mirror a matrix that has one triangle; general keeps it as it is",
             {"general", "symmetric", "skew-symmetric", "hermitian"});
  add_choice(app, "--labels", o.labels,
             "What has labels in a matrix in text or CSV. Default: found",
             {"none", "columns", "rows", "both"});
  add_choice(app, "--index-base", o.base, "What rows and columns count from. Default: 1",
             {"0", "1"});
  add_choice(app, "--decimal", o.decimal, "The decimal mark in text and CSV. Default: found",
             {"point", "comma"});
  add_choice(app, "--scalar-type", o.scalar, "What PETSc's binary files hold. Default: found",
             {files::scalar_type_names.begin(), files::scalar_type_names.end()});
  app.add_option("--max-unpacked", o.most_unpacked,
                 "How far a compressed file may expand, such as 8G. Default: by its size")
      ->transform(CLI::AsSizeValue(false));
}

void add_vectors(CLI::App& solve, solve_options& o) {
  solve.add_option("-b,--rhs", o.right_hand_side,
                   "The right-hand sides, one to a column. Default: those in the matrix's file, or "
                   "else one that is made from a known solution");
  solve.add_option("--rhs-variable", o.right_hand_side_variable,
                   "Their name, in that file or in the matrix's");
  add_choice(solve, "--rhs-labels", o.reading.vector_labels,
             "What has labels in their file and the guess's. Default: found",
             {"none", "columns", "rows", "both"});
  solve.add_option("-x,--initial-guess", o.initial_guess,
                   "Where an iterative method starts. Default: 0");
  solve.add_option("--guess-variable", o.guess_variable,
                   "Its name, in that file or in the matrix's");
  solve.add_option("-o,--output", o.solution, "Where to write x, unless the solve fails");
  add_choice(solve, "--output-format", o.solution_format,
             "Default: npy or csv if the name ends so, and otherwise mtx, which is Matrix Market",
             {"mtx", "npy", "csv", "text"});
}

void add_library_options(CLI::App& solve, solve_options& o) {
  const std::set<std::string> own{"method",         "use_initial_guess", "numbering",
                                  "emulate_double", "operation",         "pivot_boost"};
  for (const option_description& option : list_options()) {
    const std::string name = option.name();
    if (own.contains(name)) continue;
    const auto keep = [&o, name, form = option.form()](const std::string& value) {
      o.given[name] = value;
      if (form != option_form::matrix) o.library.set(name, value);
    };
    const char* kind =
        std::array{"VALUE", "true|false", "FILE"}.at(static_cast<std::size_t>(option.form()));
    solve.add_option_function<std::string>(flag_for(name), keep, option.help())->type_name(kind);
    for (const std::string& other : option.other_names())
      solve.add_option_function<std::string>(flag_for(other), keep)->group("");
  }
}

CLI::App* add_solve(CLI::App& app, solve_options& o) {
  CLI::App& solve = *app.add_subcommand("solve", "Solve A x = b");
  add_matrix(solve, o.matrix, o.variable, o.reading);
  add_vectors(solve, o);
  std::vector<std::string> methods{"auto", "mixed", "qr"};
  for (const method_description& m : list_methods()) methods.emplace_back(m.name());
  add_choice(solve, "--method", o.method,
             "Default: auto, which takes the one that should be quickest", methods);
  add_choice(solve, "--triangle", o.triangle, "Solve with this triangle of A, by substitution",
             {"lower", "upper", "unit-lower", "unit-upper"});
  add_library_options(solve, o);
  solve.add_option("--time-limit", o.time_limit, "The seconds after which it gives up");
  solve.add_option("--plot", o.plot, "An SVG file in which to draw the residual at each iteration");
  add_choice(solve, "--precision", o.precision,
             "Default: double, if the device has it. If not, double is made of pairs of floats",
             {"single", "double"});
  solve.add_flag("--no-cache", o.no_cache, "Neither use nor fill the cache of compiled kernels")
      ->envname("CLSOLVE_NO_CACHE");
  solve.add_flag("--timings", o.timings,
                 "Also print where the device's time went, kernel by kernel");
  solve.add_flag("--json", o.json, "Print one JSON object");
  return &solve;
}

CLI::App* add_source(CLI::App& app, source_options& o) {
  CLI::App& source = *app.add_subcommand("source", "Print or write out the generated kernels");
  source.add_option("NAME", o.name, "Only the programs whose names start with this");
  add_choice(source, "--type", o.type, "Default: double", type_names);
  add_choice(source, "--shape", o.shape, "Default: the device's own", {"cpu", "gpu"});
  source.add_option("--profile", o.profile, "For a family of devices, such as nvidia")
      ->excludes("--shape");
  source.add_option("--device", o.device, device_help);
  source.add_option("-o,--output", o.folder, "A folder in which to write each as NAME.cl");
  source.add_flag("--list", o.list, "Print only the names")->excludes("--output");
  return &source;
}

CLI::App* add_precompile(CLI::App& app, precompile_request& o) {
  CLI::App& precompile =
      *app.add_subcommand("precompile", "Fill the cache of kernels, so that first uses are quick");
  precompile.add_option("SET", o.sets, "The operations. Default: all")
      ->transform(CLI::IsMember(kernel_set_names(), CLI::ignore_case));
  precompile
      .add_option("--type", o.types, "It may be repeated. Default: double, if the device has it")
      ->allow_extra_args(false)
      ->transform(CLI::IsMember(type_names, CLI::ignore_case));
  using enum element_type;
  const std::map<std::string, element_type> indices{
      {"int32", int32}, {"uint32", uint32}, {"int64", int64}};
  precompile
      .add_option_function<std::string>(
          "--index", [&o, indices](const std::string& name) { o.index = indices.at(name); },
          "Of CSR arrays on the device. Default: int32")
      ->check(CLI::IsMember(indices));
  precompile.add_option("--device", o.device, device_help);
  precompile.add_option("--profile", o.profile, profile_help);
  precompile.add_option("--cache-folder", o.folder, "Default: the user's, where 'solve' looks");
  return &precompile;
}

CLI::App* add_tune(CLI::App& app, tune_options& o) {
  CLI::App& tune = *app.add_subcommand("tune", "Find and save the fastest profile for a device");
  tune.add_option("--device", o.device, device_help);
  tune.add_option("--seconds", o.seconds, "After which no new candidate is tried")
      ->capture_default_str()
      ->check(CLI::Range(0, 86400));
  tune.add_option("--from", o.start, "A profile to start from. Default: the device's own");
  tune.add_option("-o,--output", o.output, "Where to save it. Default: where 'solve' looks");
  return &tune;
}

CLI::App* add_doctor(CLI::App& app, doctor_options& o) {
  CLI::App& doctor =
      *app.add_subcommand("doctor", "Check and measure a device, and write a report on it");
  doctor.add_option("PART", o.only,
                    "Only these: families, rates, problems, or a name in one of those");
  doctor.add_option("--device", o.device, device_help);
  doctor.add_option("--profile", o.profile, profile_help);
  doctor.add_option("-o,--output", o.output, "Where to write the report")->capture_default_str();
  doctor.add_option("--time-limit", o.time_limit, "The seconds after which one step has hung")
      ->capture_default_str()
      ->check(CLI::Range(1, 86400));
  return &doctor;
}

exit_status run(int argc, char** argv) {
  CLI::App app("Solves linear systems on any OpenCL device.", "clsolve");
  app.set_version_flag("--version", version_text);
  app.require_subcommand(0, 1);

  solve_options solving;
  source_options generating;
  tune_options tuning;
  doctor_options examining;
  precompile_request compiling;
  std::string matrix;
  files::request described;
  bool json = false;
  CLI::App* solve = add_solve(app, solving);
  CLI::App* info = app.add_subcommand("info", "Describe a matrix");
  add_matrix(*info, matrix, described.variable, described.options);
  info->add_flag("--json", json, "Print one JSON object");
  CLI::App* devices = app.add_subcommand("devices", "List the OpenCL devices, best first");
  devices->add_flag("--json", json, "Print a JSON list");
  const CLI::App* doctor = add_doctor(app, examining);
  const CLI::App* tune = add_tune(app, tuning);
  const CLI::App* precompile = add_precompile(app, compiling);
  const CLI::App* source = add_source(app, generating);
  // A subcommand that came after this would inherit it.
  for (CLI::App* part : {&app, solve})
    part->footer(
        "Exit status: 0 solved, 1 numerical failure, 2 bad usage or input, 3 OpenCL failure, 4 "
        "ill-conditioned.");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& e) {
    return app.exit(e) == 0 ? exit_status::success : exit_status::bad_input;
  }
  if (solve->parsed()) return run_solve(solving);
  if (doctor->parsed()) return run_doctor(examining);
  if (tune->parsed()) return run_tune(tuning);
  if (info->parsed()) {
    run_info(matrix, described, json);
  } else if (devices->parsed()) {
    run_devices(json);
  } else if (precompile->parsed()) {
    run_precompile(compiling);
  } else if (source->parsed()) {
    run_source(generating);
  } else {
    fmt::print(stderr, "{}", app.help());
    return exit_status::bad_input;
  }
  return exit_status::success;
}

exit_status status_for(error_code code) {
  switch (code) {
    case error_code::invalid_argument:
    case error_code::bad_file: return exit_status::bad_input;
    case error_code::numerical_failure: return exit_status::numerical_failure;
    default: return exit_status::opencl_failure;
  }
}

exit_status complain(const char* message, exit_status status) {
  end_if_signalled();
  std::fprintf(stderr, "clsolve: %s\n", message);
  return status;
}

exit_status run_and_report(int argc, char** argv) {
  try {
    const exit_status status = run(argc, argv);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    return complain("cannot write to standard output", exit_status::bad_input);
  } catch (const error& e) {
    return complain(e.what(), status_for(e.code()));
  } catch (const std::bad_alloc&) {
    return complain("the problem does not fit in this computer's memory", exit_status::bad_input);
  } catch (const std::exception& e) {
    return complain(e.what(), exit_status::bad_input);
  }
}

}  // namespace
}  // namespace clsolve::command

int main(int argc, char** argv) {
  clsolve::command::tidy_up_on_signals();
  const clsolve::command::exit_status status = clsolve::command::run_and_report(argc, argv);
  clsolve::command::end_if_signalled();
  return static_cast<int>(status);
}
