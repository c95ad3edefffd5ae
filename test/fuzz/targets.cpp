#include "fuzz/targets.hpp"

#include <clsolve/clsolve.hpp>

#include "runtime/cache_folder.hpp"
#include "support/scratch_folder.hpp"

#include <algorithm>
#include <limits>

namespace clsolve::test {
namespace {

namespace fs = std::filesystem;

const fs::path& folder() {
  static const scratch_folder scratch;
  return scratch.path;
}

fs::path saved(std::string_view bytes) {
  overwrite(folder() / "input", bytes);
  return folder() / "input";
}

const context& fuzz_context() {
  static const context ctx = context::create_default();
  return ctx;
}

/// Whatever is read can be written, and then reads back the same.
template <class T>
bool check_matrix(const fs::path& file) {
  const auto a = unless_refused(error_code::bad_file, [&] { return read_matrix_market<T>(file); });
  if (!a) return false;
  write_matrix_market(folder() / "copy", *a);
  const host_matrix<T> copy = read_matrix_market<T>(folder() / "copy");
  const auto same = [](const T& x, const T& y) { return x == y || std::isnan(std::norm(x + y)); };
  insist(copy.rows() == a->rows() && copy.cols() == a->cols() && copy.offsets() == a->offsets() &&
             copy.columns() == a->columns() && std::ranges::equal(copy.values(), a->values(), same),
         "a matrix changed when it was written and read");
  return true;
}

bool check_matrix_market(std::string_view input) {
  const fs::path file = saved(input);
  const bool real = check_matrix<float>(file);
  const bool complex = check_matrix<std::complex<double>>(file);
  insist(complex || !real, "a file was read as float but not as complex double");
  return complex;
}

std::vector<std::string> matrix_market_seeds() {
  const std::string banner = "%%MatrixMarket matrix ";
  write_matrix_market(folder() / "seed.gz", host_matrix<float>::dense(2, 1, {1, 2}));
  return {banner + "coordinate real general\n% note\n3 3 3\n1 1 1.5\n3 2 -2D+01\n3 2 inf\n",
          banner + "coordinate complex hermitian\r\n2 2 2\r\n1 1 1 0\r\n2 1 2 -3\r\n",
          banner + "coordinate pattern symmetric\n4 4 2\n2 1\n4 4",
          banner + "array integer skew-symmetric\n3 3\n1\n2\n3\n",
          "\xEF\xBB\xBF+1.5\n2e-3\n",
          contents(folder() / "seed.gz")};
}

/// A profile that is accepted can be saved, and its programs' tiles can be worked out.
bool check_profile(std::string_view input) {
  const context& ctx = fuzz_context();
  const fs::path file = saved(input);
  const auto profile =
      unless_refused(error_code::bad_file, [&] { return read_profile(file, ctx.device()); });
  bool ignored = false;
  context::wrap(ctx.queue(),
                {.profile_file = file, .log = [&](const std::string& /*why*/) { ignored = true; }});
  insist(profile || ignored, "a bad profile was used");
  if (profile) write_profile(folder() / "copy", ctx.device(), *profile);
  return profile.has_value();
}

std::vector<std::string> profile_seeds() {
  const device& target = fuzz_context().device();
  std::vector<std::string> seeds;
  for (const kernel_shape shape : {kernel_shape::cpu, kernel_shape::gpu}) {
    write_profile(folder() / "seed", target, target.profile(shape));
    seeds.push_back("// A comment\n" + contents(folder() / "seed"));
  }
  return seeds;
}

struct cache_entry {
  cache_entry() {
    cache.write("name", key, value);
    file = *fs::directory_iterator(folder() / "cache");
    whole = contents(file);
  }

  std::string key = "driver\nsource";
  std::string value = "bin\nary";
  detail::cache_folder cache{folder() / "cache", 1000};
  fs::path file;
  std::string whole;
};

const cache_entry& the_entry() {
  static const cache_entry entry;
  return entry;
}

/// An entry is accepted only if it is exactly what writing its value gives.
bool check_cache(std::string_view input) {
  const cache_entry& entry = the_entry();
  overwrite(entry.file, input);
  const auto value =
      unless_refused(error_code::bad_file, [&] { return entry.cache.read("name", entry.key); });
  if (!value || !*value) return false;
  entry.cache.write("name", entry.key, **value);
  insist(contents(entry.file) == input, "a damaged entry was accepted");
  return true;
}

std::vector<std::string> cache_seeds() { return {the_entry().whole}; }

/// Most bytes stand for small indices, and the highest for those at the edges of each type.
template <class Index>
std::vector<Index> indices_of(std::string_view bytes) {
  constexpr std::int64_t top = std::numeric_limits<std::int64_t>::max();
  constexpr std::array<std::int64_t, 8> edges{-1,         -2,          0x7fffffff, 0x80000000,
                                              0xffffffff, 0x100000001, top,        -top - 1};
  std::vector<Index> indices;
  for (const unsigned char byte : bytes)
    indices.push_back(static_cast<Index>(byte < 248 ? byte : edges.at(byte - 248)));
  return indices;
}

/// The device accepts just what a plain loop does, and the kernels then keep within the arrays.
template <class Index>
bool check_pattern(int rows, int cols, int base, std::string_view arrays) {
  const std::vector<Index> offsets = indices_of<Index>(arrays.substr(0, rows + 1));
  const std::vector<Index> columns = indices_of<Index>(arrays.substr(offsets.size()));
  bool valid = rows == 0 || (std::ssize(offsets) > rows && std::cmp_equal(offsets[0], base) &&
                             std::ranges::is_sorted(offsets) &&
                             std::cmp_less_equal(offsets.back() - base, columns.size()));
  for (std::int64_t e = 0; valid && rows > 0 && std::cmp_less(e + base, offsets.back()); ++e)
    valid = std::cmp_greater_equal(columns[e], base) && std::cmp_less(columns[e], cols + base);

  const context& ctx = fuzz_context();
  buffer<Index> on_offsets(ctx, offsets);
  buffer<Index> on_columns(ctx, columns);
  buffer<float> ones(ctx, std::vector<float>(columns.size(), 1));
  const auto a = unless_refused(error_code::invalid_argument, [&] {
    return csr_view<float>::wrap(ctx, rows, cols, on_offsets, on_columns, ones,
                                 static_cast<index_base>(base));
  });
  insist(a.has_value() == valid, "the device and the host disagree on whether a pattern is valid");
  if (!a) return false;
  if (rows == cols) (void)ilu<float>(ctx, *a, {.fill = base, .pivot_boost = 1}).read();
  sort_rows(ctx, *a);
  insist(has_sorted_rows(ctx, *a), "the rows were not sorted");
  buffer<float> y(ctx, rows);
  multiply(ctx, 1, *a, buffer<float>(ctx, std::vector<float>(cols, 1)), 0, y);
  const std::vector<float> lengths = y.read();
  for (int i = 0; i < rows; ++i)
    insist(lengths[i] == static_cast<float>(offsets[i + 1] - offsets[i]), "a row's sum is wrong");
  return true;
}

/// The bytes are the index type and base, the rows, the columns, and then the two arrays.
bool check_csr(std::string_view input) {
  if (input.size() < 3) return false;
  const auto byte = [&](std::size_t k) { return static_cast<unsigned char>(input[k]); };
  constexpr std::array by_type{check_pattern<std::int32_t>, check_pattern<std::uint32_t>,
                               check_pattern<std::int64_t>};
  const int base = byte(0) % 2;
  const std::string_view arrays = input.substr(3);
  const bool valid = by_type.at(byte(0) / 2 % 3)(byte(1), byte(2), base, arrays);
  auto offsets = indices_of<std::int32_t>(arrays.substr(0, byte(1) + 1));
  auto columns = indices_of<std::int32_t>(arrays.substr(offsets.size()));
  const auto on_host = unless_refused(error_code::invalid_argument, [&] {
    return host_matrix<float>::csr(byte(1), byte(2), offsets, columns,
                                   std::vector<float>(columns.size()),
                                   static_cast<index_base>(base));
  });
  insist(byte(0) / 2 % 3 != 0 || byte(1) == 0 || on_host.has_value() == valid,
         "a host matrix and a view disagree on whether a pattern is valid");
  return valid;
}

std::vector<std::string> csr_seeds() {
  return {{0, 3, 3, 0, 2, 3, 6, 1, 0, 1, 2, 0, 2},
          {3, 2, 4, 1, 1, 4, 4, 1, 4, 9},
          {5, 2, 2, 1, 3, 4, 2, 1, 2}};
}

}  // namespace

const std::vector<fuzz_target>& fuzz_targets() {
  static const std::vector<fuzz_target> all = [] {
    std::vector<fuzz_target> targets = file_targets();
    targets.insert(targets.begin(), {{"matrix-market", check_matrix_market, matrix_market_seeds},
                                     {"profile", check_profile, profile_seeds},
                                     {"cache", check_cache, cache_seeds},
                                     {"csr", check_csr, csr_seeds}});
    return targets;
  }();
  return all;
}

}  // namespace clsolve::test
