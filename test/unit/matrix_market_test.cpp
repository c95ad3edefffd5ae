#include <cmath>
#include <complex>
#include <limits>
#include <locale>

#include "matrix_market_files.hpp"

#include <zlib.h>

namespace {

using namespace std::complex_literals;
using namespace std::string_literals;
using clsolve::error_code;
using complex = std::complex<double>;
using values = std::vector<double>;

std::string file_of(const std::string& kind_and_body) {
  return "%%MatrixMarket matrix " + kind_and_body;
}
std::string coordinate(const std::string& body) {
  return file_of("coordinate real general\n" + body);
}
std::string array(const std::string& body) { return file_of("array real general\n" + body); }

struct fixture : clsolve::test::matrix_market_files {
  template <class T = double>
  void check_refused(std::string_view text, const std::string& line_and_cause) const {
    check_contains(refusal(error_code::bad_file, [&] { parse<T>(text); }),
                   file.string() + ":" + line_and_cause);
  }
};

/// Makes the global locale one with a decimal comma and digit grouping while it lives.
struct comma_locale {
  struct punctuation : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  ~comma_locale() { std::locale::global(previous); }
  std::locale previous = std::locale::global(std::locale(std::locale(), new punctuation));
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(matrix_market, fixture)

BOOST_AUTO_TEST_CASE(symmetries_are_expanded) {
  const auto check = [&](const std::string& text, const std::vector<complex>& expected) {
    BOOST_TEST(parse<complex>(file_of(text)).to_dense().values() == expected, text);
  };
  for (const auto& [symmetry, expected] :
       {std::pair{"symmetric"s, std::vector<complex>{1, 2. + 3i, 2. + 3i, 4}},
        std::pair{"hermitian"s, std::vector<complex>{1, 2. + 3i, 2. - 3i, 4}}}) {
    check("array complex " + symmetry + "\n2 2\n1 0\n2 3\n4 0\n", expected);
    check("coordinate complex " + symmetry + "\n2 2 3\n1 1 1 0\n2 1 2 3\n2 2 4 0\n", expected);
  }
  const std::vector<complex> skew{0, 1, 2, -1, 0, 3, -2, -3, 0};
  check("array integer skew-symmetric\n3 3\n1\n2\n3\n", skew);
  check("coordinate real skew-symmetric\n3 3 3\n2 1 1\n3 1 2\n3 2 3\n", skew);
  check("coordinate real skew-symmetric\n3 3 3\n1 2 -1\n1 3 -2\n2 3 -3\n", skew);
  check("coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", {1, 1, 1, 0});
}

BOOST_AUTO_TEST_CASE(stored_zeros_are_kept) {
  check_equal(parse(file_of("coordinate real skew-symmetric\n2 2 2\n1 1 0\n2 1 0\n")),
              clsolve::host_matrix<double>::sparse(2, 2, {{0, 0, 0}, {0, 1, 0}, {1, 0, 0}}));
}

BOOST_AUTO_TEST_CASE(untidy_files_read_as_the_clean_one) {
  const auto clean = clsolve::host_matrix<double>::sparse(2, 2, {{0, 0, 1.5}, {1, 0, 150}});
  const std::string body = "2 2 2\n1 1 1.5\n2 1 150\n";
  for (const auto& text : {
           coordinate(body),
           "%%matrixmarket matrix COORDINATE Real general\n" + body,
           "\xEF\xBB\xBF" + coordinate(body),
           "\n  " + coordinate("  2  2  2\n 1 1 1.5 \n   2 1 150\n"),
           coordinate("2\t2\t2\n\t1\t1\t1.5\t\n2\t1\t150\n"),
           coordinate("\n2 2 2\n \n1 1 1.5\n% note\n\n2 1 150\n\n"),
           file_of("coordinate real general\r\n2 2 2\r\n1 1 1.5\r\n2 1 150\r\n"),
           file_of("coordinate real general\r2 2 2\r1 1 1.5\r2 1 150\r"),
           coordinate("2 2 2\n1 1 1.5\n2 1 150"),
           coordinate("%" + std::string(2000, 'x') + "\n" + body),
           coordinate("2 2 2\n+1 01 +1.5\n2 1 1.5D+02\n"),
           coordinate("2 2 2\n1 1 .15d1\n2 1 150.\n"),
       })
    BOOST_TEST_CONTEXT(text) { check_equal(parse(text), clean); }
}

BOOST_AUTO_TEST_CASE(every_form_of_a_right_hand_side_is_one_column) {
  const auto column = clsolve::host_matrix<double>::dense(3, 1, {-1.5, 0, 2});
  for (const auto& text : {array("3 1\n-1.5\n0\n2\n"), coordinate("3 1 2\n3 1 2\n1 1 -1.5\n"),
                           "%%MatrixMarket vector array real general\n3\n-1.5\n0\n2\n"s,
                           "%%MatrixMarket vector coordinate real general\n3 2\n1 -1.5\n3 2\n"s,
                           "-1.5\n0\n2\n"s, "\xEF\xBB\xBF\r\n -1.5\r\n0\r\n\r\n2"s})
    BOOST_TEST_CONTEXT(text) { check_equal(parse(text).to_dense(), column); }
}

BOOST_AUTO_TEST_CASE(the_banner_is_known_before_the_entries_are_read_once) {
  save(file_of("array complex hermitian\n1 1\n2 0\n"));
  clsolve::matrix_market_reader reader(file);
  BOOST_TEST((reader.field() == clsolve::matrix_field::complex));
  BOOST_TEST((reader.symmetry() == clsolve::matrix_symmetry::hermitian));
  check_contains(refusal(error_code::bad_file, [&] { reader.read<double>(); }), "complex scalar");
  BOOST_TEST(reader.read<complex>().values() == std::vector<complex>{2});
  check_contains(refusal(error_code::invalid_argument, [&] { reader.read<complex>(); }), "once");
}

BOOST_AUTO_TEST_CASE(extreme_values_are_rounded_or_refused) {
  constexpr auto inf = std::numeric_limits<double>::infinity();
  BOOST_TEST(std::isnan(parse("NaN\n").values().at(0)));
  BOOST_TEST(parse("inf\n-Infinity\n5e-324\n").values() == (values{inf, -inf, 5e-324}));
  const auto tiny = parse<float>("1e-40\n-1D-60\n").values();
  BOOST_TEST(tiny == (std::vector{1e-40f, 0.0f}));
  BOOST_TEST(std::signbit(tiny.at(1)));
  check_refused<float>("1\n1e39\n", "2: the value '1e39' is too large for single precision");
  check_refused("1e309\n", "1: the value '1e309' is outside the range of double");
  check_refused("1e-400\n", "1: the value '1e-400' is outside the range of double");
}

BOOST_AUTO_TEST_CASE(malformed_numbers_are_refused) {
  for (const std::string word : {"1,5", "1,234.5", "1;2", "+-1", "1e", "0x10", "1.5-300", "5%"})
    check_refused(array("1 1\n" + word), "3: the value '" + word + "' is not a number");
  check_contains(refusal(error_code::bad_file, [&] { parse("1,5\n"); }), "decimal point");
  check_refused(coordinate("2 2 1\n1.5 1 1\n"), "3: the row '1.5' is not an integer");
  check_refused(file_of("array integer general\n1 1\n2.5\n"), "3: the value 2.5 is not an integer");
}

BOOST_AUTO_TEST_CASE(data_that_contradicts_the_header_is_refused) {
  check_refused(coordinate("2 2 1\n0 1 1\n"), "3: the row '0' is outside the range 1 to 2");
  check_refused(coordinate("2 3 1\n1 4 1\n"), "3: the column '4' is outside the range 1 to 3");
  check_refused(coordinate("2 2 1\n1 1 1 7\n"), "3: unexpected '7'");
  check_refused(coordinate("2 2 2\n1 1\n2 2 1\n"), "3: the line ends before the value");
  check_refused(coordinate("2 2 2\n1 1 1\n"), "3: the file ends after 1 of its 2 entries");
  check_refused(array("1 1\n1\n2\n"), "4: there are more entries than the 1");
  check_refused(file_of("array real symmetric\n2 3\n"), "2: a symmetric matrix must be square");
  check_refused(file_of("coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5\n"),
                "4: a symmetric file stores one triangle");
  check_refused(file_of("coordinate real skew-symmetric\n2 2 1\n2 2 5\n"), "3: the diagonal");
}

BOOST_AUTO_TEST_CASE(a_lost_banner_is_not_taken_for_bare_numbers) {
  check_refused("2 2 1\n1 1 1\n", "1: unexpected '2 1'");
  check_refused("%%MatrixMarkt vector array real general\n1\n5\n", "1: the file starts with");
}

BOOST_AUTO_TEST_CASE(huge_claims_are_refused_at_the_size_line) {
  const std::string body = "\n1 1 1\n2 2 1\n3 3 1\n";
  check_refused(coordinate("3 3 1000000000000" + body), "2: the number of entries");
  check_refused(coordinate("3 3 99999999999999999999" + body), "2: the number of entries");
  check_refused(coordinate("3 3 2000000000" + body), "2: the file is too short");
  check_refused(array("1000000 1000000\n1\n2\n3\n"), "2: the file is too short");
  check_refused(coordinate("2000000000 3 3" + body), "2: a 2000000000 by 3 matrix");
  check_refused(array("0 2000000000\n"), "2: a 0 by 2000000000 matrix");
  check_refused(coordinate("1 16777217 0\n"), "2: a 1 by 16777217 matrix");
  BOOST_TEST(parse(coordinate("1 16777216 0\n")).cols() == 16'777'216);
}

BOOST_AUTO_TEST_CASE(files_that_are_not_matrices_are_refused) {
  check_refused("", "1: the file is empty");
  check_refused("\xFF\xFE%\0%\0"s, "1: the file is UTF-16");
  check_refused("\x1B\0\xC3"s + std::string(99, 'x'),
                R"(1: the file starts with '\x1B\x00\xC3)" + std::string(37, 'x') + "...'");
  for (const auto& path : {folder, folder / "missing.mtx"})
    check_contains(refusal(error_code::bad_file, [&] { clsolve::matrix_market_reader{path}; }),
                   path.string() + ":");
}

BOOST_AUTO_TEST_CASE(lines_are_limited_and_counted_across_buffers) {
  constexpr std::size_t limit = 1 << 20;
  // Together these put each byte of the first CRLF at the end of the first buffer.
  for (std::size_t length = limit - 6; length < limit; ++length)
    check_refused("1\n%" + std::string(length - 1, 'x') + "\r\n2\r\nx\r\n", "4: the value 'x'");
  check_refused("1\n" + std::string(limit, '0') + "\n", "2: the line is too long");
}

BOOST_AUTO_TEST_CASE(gzip_is_known_by_content_and_damage_is_refused) {
  const auto matrix = clsolve::host_matrix<double>::dense(3, 1, {1, 2, 3});
  clsolve::write_matrix_market(folder / "a.gz", matrix);
  auto packed = clsolve::test::contents(folder / "a.gz");
  check_equal(parse(packed), matrix);
  for (std::size_t length = 2; length < packed.size(); ++length)
    check_refused(packed.substr(0, length), "1: the gzip stream is cut short");
  packed[packed.size() - 8] ^= 1;  // The checksum.
  check_refused(packed, "1: the gzip stream is corrupt");
}

BOOST_AUTO_TEST_CASE(gzip_members_are_joined_and_padding_is_ignored) {
  const auto member = [](const std::string& line) {
    const auto size = static_cast<char>(line.size());
    const uLong sum = crc32(0, reinterpret_cast<const Bytef*>(line.data()), size);
    auto packed =
        "\x1F\x8B\x08\0\0\0\0\0\0\0\x01"s + size + '\0' + static_cast<char>(~size) + '\xFF' + line;
    for (int shift = 0; shift < 32; shift += 8) packed += static_cast<char>(sum >> shift);
    return packed + size + "\0\0\0"s;
  };
  const std::string both = member("1\n2") + member("5\n");
  for (const std::string& packed : {both, both + "\0\0\0"s})
    check_equal(parse(packed), clsolve::host_matrix<double>::dense(2, 1, {1, 25}));
  check_refused(both.substr(0, both.size() - 1), "1: the gzip stream is cut short");
}

BOOST_AUTO_TEST_CASE(gzip_cut_at_the_end_of_a_buffer_is_refused) {
  // A gzip header, then stored blocks of 17 bytes that make 2^20 + 1 in all, and no last block.
  auto packed = "\x1F\x8B\x08\0\0\0\0\0\0\0"s;
  for (int k = 0; k < ((1 << 20) + 1) / 17; ++k) packed += "\0\x11\0\xEE\xFF-1.0000000000000\n"s;
  check_contains(refusal(error_code::bad_file, [&] { parse(packed); }), "cut short");
}

BOOST_AUTO_TEST_CASE(the_global_locale_has_no_effect) {
  const comma_locale locale;
  const auto text = coordinate("1000 1 1\n1000 1 1234.5\n");
  clsolve::write_matrix_market(file, parse(text));
  BOOST_TEST(clsolve::test::contents(file) == text);
}

BOOST_AUTO_TEST_SUITE_END()
