// Pipes, links and failing writes, which only POSIX calls can set up.
#ifndef _WIN32

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "matrix_market_files.hpp"

namespace {

namespace fs = std::filesystem;
using clsolve::error_code;
using clsolve::write_matrix_market;

clsolve::host_matrix<double> column(int rows) {
  return clsolve::host_matrix<double>::dense(
      rows, 1, std::vector<double>(static_cast<std::size_t>(rows), 1.5));
}

/// While it lives, a write past 16 bytes of any file fails, as on a full disk.
class file_size_limit {
 public:
  file_size_limit() {
    getrlimit(RLIMIT_FSIZE, &previous_);
    const rlimit limit{16, previous_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~file_size_limit() {
    setrlimit(RLIMIT_FSIZE, &previous_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit previous_{};
  void (*handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(matrix_market_posix, clsolve::test::matrix_market_files)

BOOST_AUTO_TEST_CASE(a_matrix_passes_through_a_pipe) {
  const auto a = column(500'000);
  for (const auto& pipe : {file, folder / "a.mtx.gz"}) {
    BOOST_REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
    auto writer = std::async(std::launch::async, [&] { write_matrix_market(pipe, a); });
    check_equal(clsolve::read_matrix_market<double>(pipe), a);
    writer.get();
    BOOST_TEST(fs::is_fifo(pipe));
  }
}

BOOST_AUTO_TEST_CASE(a_huge_claim_in_a_pipe_is_not_allocated) {
  BOOST_REQUIRE(mkfifo(file.c_str(), 0600) == 0);
  auto writer = std::async(std::launch::async, [&] {
    save("%%MatrixMarket matrix array real general\n1000000 1000000\n1\n2\n3\n");
  });
  check_contains(refusal(error_code::bad_file, [&] { clsolve::read_matrix_market<double>(file); }),
                 ":5: the file ends after 3 of its 1000000000000 entries");
  writer.get();
}

BOOST_AUTO_TEST_CASE(a_link_is_followed_and_permissions_are_kept) {
  const auto link = folder / "link.mtx";
  fs::create_symlink(file.filename(), link);
  write_matrix_market(link, column(1));
  constexpr auto private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(file, private_file);
  write_matrix_market(link, column(2));
  BOOST_TEST(fs::is_symlink(link));
  BOOST_TEST((fs::status(file).permissions() == private_file));
  check_equal(clsolve::read_matrix_market<double>(file), column(2));
}

BOOST_AUTO_TEST_CASE(a_redirected_descriptor_is_appended_to) {
  save("log\n");
  const int descriptor = open(file.c_str(), O_WRONLY | O_APPEND);
  BOOST_REQUIRE(descriptor >= 0);
  fs::create_symlink("/dev/fd/" + std::to_string(descriptor), folder / "stdout");
  write_matrix_market(folder / "stdout", column(1));
  close(descriptor);
  BOOST_TEST(clsolve::test::contents(file) ==
             "log\n%%MatrixMarket matrix array real general\n1 1\n1.5\n");
}

BOOST_AUTO_TEST_CASE(a_failed_write_keeps_the_old_file) {
  save("old");
  for (const int rows : {1, 100'000}) {  // The first fails only when the file is closed.
    const auto write = [&] {
      const file_size_limit limit;
      write_matrix_market(file, column(rows));
    };
    check_contains(refusal(error_code::bad_file, write),
                   "cannot write: " + std::make_error_code(std::errc::file_too_large).message());
    BOOST_TEST(clsolve::test::contents(file) == "old");
    BOOST_TEST(std::distance(fs::directory_iterator(folder), {}) == 1);
  }
}

BOOST_AUTO_TEST_SUITE_END()

#endif
