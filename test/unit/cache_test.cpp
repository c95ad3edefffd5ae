#include "support/driver_calls.hpp"
#include "support/scratch_folder.hpp"
#include "support/setting.hpp"
#include "support/small_solve.hpp"

#include "runtime/cache_folder.hpp"
#include "runtime/executor.hpp"
#include "runtime/kernel_sets.hpp"
#include "runtime/kernel_table.hpp"

#include <set>
#include <thread>

#ifdef __linux__
#include <sys/resource.h>
#include <csignal>
#endif

namespace clsolve::test {

namespace fs = std::filesystem;

/// PoCL under this name is treated as any other driver, which saves each program as it is built.
constexpr const char* another_platform = "Another";

struct with_cache {
  /// Solves in a new OpenCL context, as a new process would, and says where its program came from.
  std::string run(layout order = layout::column_major) const {
    const context ctx = context::create_default(options);
    BOOST_TEST(solves(ctx, order));
    BOOST_TEST(ctx.statistics().builds() + ctx.statistics().loads() == 1);
    return ctx.statistics().loads() == 1 ? "loaded" : "built";
  }

  std::set<fs::path> entries() const {
    return {fs::directory_iterator(options.cache_folder), fs::directory_iterator()};
  }

  void check_logged(std::string_view part) {
    BOOST_TEST(logged.find(part) != std::string::npos, '"' << logged << "\" lacks " << part);
    logged.clear();
  }

  faulty_driver driver{{.platform = another_platform}};
  scratch_folder scratch;
  std::string logged;
  context_options options{.log = [this](const std::string& line) { logged += line + '\n'; },
                          .cache_folder = scratch.path / u8"not yet" / u8"thère"};
};

BOOST_FIXTURE_TEST_SUITE(caches, with_cache)

BOOST_AUTO_TEST_CASE(a_program_is_loaded_instead_of_being_built_again) {
  BOOST_TEST(run() == "built");
  BOOST_TEST(run() == "loaded");
  BOOST_TEST(run(layout::row_major) == "built");
  BOOST_TEST(entries().size() == 2);
  BOOST_TEST(logged == "");
}

BOOST_AUTO_TEST_CASE(on_pocl_only_precompile_adds_entries) {
  const faulty_driver undisguised({});
  const context first = context::create_default(options);
  if (first.device().platform() != "Portable Computing Language") return skip("this is not PoCL");
  const auto sort = [](const context& ctx) {
    buffer<std::int32_t> offsets(ctx, {0, 2});
    buffer<std::int32_t> columns(ctx, {1, 0});
    buffer<float> values(ctx, {3, 4});
    sort_rows(ctx, csr_view<float>::wrap(ctx, 1, 2, offsets, columns, values));
    BOOST_TEST(values.read()[0] == 4);
  };
  sort(first);
  BOOST_TEST(!fs::exists(options.cache_folder));
  precompile<float>(first, {kernel_set::sort_rows}).get();
  BOOST_TEST(std::ssize(entries()) == first.statistics().builds());

  const context second = context::create_default(options);
  sort(second);
  BOOST_TEST((second.statistics().builds() == 0 && second.statistics().loads() > 0));
}

BOOST_AUTO_TEST_CASE(precompile_throws_for_a_bad_folder_only_if_it_must_save) {
  overwrite(scratch.path / "not yet", "a file");
  const context ctx = context::create_default(options);
  precompile<float>(ctx, {kernel_set::sort_rows}).get();
  check_logged("programs are not being cached");
  check_throws([&] { precompile<float>(ctx, {kernel_set::sort_rows}, {.must_save = true}).get(); },
               "cannot write", error_code::bad_file);
}

BOOST_AUTO_TEST_CASE(threads_that_build_ahead_leave_the_log_to_the_caller) {
  overwrite(scratch.path / "not yet", "a file");
  std::vector<std::thread::id> callers;
  options.log = [&](const std::string&) { callers.push_back(std::this_thread::get_id()); };
  const context ctx = context::create_default(options);
  detail::kernel_table& table = ctx.executor().kernels();
  const auto keys =
      detail::programs_in({kernel_set::sort_rows}, element_type::float32, ctx.profile(), {});
  std::thread([&] {
    table.programs().build(table.programs().find(keys.front(), ctx.profile()), table.disk());
  }).join();
  BOOST_TEST(solves(ctx));
  BOOST_TEST((callers == std::vector{std::this_thread::get_id()}));
}

BOOST_AUTO_TEST_CASE(a_damaged_entry_is_rebuilt_and_replaced) {
  run();
  const fs::path entry = *entries().begin();
  const std::string whole = contents(entry);
  std::vector<std::string> damaged{"", whole.substr(0, whole.size() - 1), whole + '\0',
                                   "clsolve cache 2" + whole.substr(15)};
  for (const std::size_t place : {std::size_t{20}, std::size_t{2000}, whole.size() - 9}) {
    damaged.push_back(whole);
    damaged.back()[place] ^= 4;
  }
  for (const std::string& bytes : damaged) {
    overwrite(entry, bytes);
    BOOST_TEST(run() == "built");
    check_logged("is damaged");
  }
  BOOST_TEST(run() == "loaded");
}

BOOST_AUTO_TEST_CASE(an_entry_for_another_kernel_is_not_used) {
  run();
  run(layout::row_major);
  overwrite(*entries().begin(), contents(*entries().rbegin()));
  BOOST_TEST((std::set{run(), run(layout::row_major)}).size() == 2);
  check_logged("another driver or release");
}

BOOST_AUTO_TEST_CASE(the_least_recently_used_go_and_other_files_stay) {
  run();
  const fs::path used = *entries().begin();
  const auto make = [&](const char* name, int hours_old) {
    fs::path file = options.cache_folder / name;
    overwrite(file, std::string(4 * fs::file_size(used), 'x'));
    fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(hours_old));
    return file;
  };
  const std::set stay{used, make("recent.clsolve", 1), make("notes.txt", 99),
                      make(".clsolve-being-written.tmp", 0)};
  make("stale.clsolve", 2);
  make(".clsolve-abandoned.tmp", 25);
  fs::last_write_time(used, fs::file_time_type::clock::now() - std::chrono::hours(9));
  options.cache_limit = static_cast<extent>(9 * fs::file_size(used));
  BOOST_TEST(run() == "loaded");
  run(layout::row_major);
  BOOST_TEST(std::ranges::includes(entries(), stay));
  BOOST_TEST(entries().size() == stay.size() + 1);

  options.cache_limit = 0;
  BOOST_TEST(run() == "built");
  BOOST_TEST(entries().size() == 2);
  options.cache_limit = -1;
  check_throws([&] { run(); }, "cannot be negative");
}

BOOST_AUTO_TEST_CASE(a_folder_that_cannot_be_made_is_logged_once) {
  overwrite(scratch.path / "not yet", "a file");
  const context ctx = context::create_default(options);
  BOOST_TEST((solves(ctx) && solves(ctx, layout::row_major)));
  BOOST_TEST(std::ranges::count(logged, '\n') == 1);
  check_logged("programs are not being cached");
}

#ifdef __linux__

BOOST_AUTO_TEST_CASE(a_new_driver_gets_new_entries) {
  run();
  const faulty_driver updated({.version = "99.1", .platform = another_platform});
  BOOST_TEST(run() == "built");
  BOOST_TEST(run() == "loaded");
  BOOST_TEST(entries().size() == 2);
}

BOOST_AUTO_TEST_CASE(a_binary_that_the_driver_refuses_is_rebuilt) {
  run();
  const faulty_driver refusing({.refuses_binaries = true, .platform = another_platform});
  BOOST_TEST(run() == "built");
  check_logged("CL_INVALID_BINARY");
}

// Permissions do not stop root, but nobody can write in /proc.
BOOST_AUTO_TEST_CASE(a_read_only_folder_does_no_harm) {
  options.cache_folder = "/proc/self";
  BOOST_TEST(run() == "built");
  check_logged("cannot write");
}

// The limit on a file's size stands in for a full disk. No driver runs meanwhile, since PoCL would
// end the process. A context treats the error as it does the one above.
BOOST_AUTO_TEST_CASE(a_full_disk_is_an_error_that_leaves_nothing) {
  const detail::cache_folder folder(options.cache_folder, options.cache_limit);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full{1000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full);
  try {
    folder.write("name", "key", std::string(1000, 'x'));
  } catch (const error& e) {
    logged = e.what();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  (void)std::signal(SIGXFSZ, handler);
  check_logged("File too large");
  BOOST_TEST(entries().empty());
}

#endif

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
