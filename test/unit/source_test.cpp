#include "support/scratch_folder.hpp"
#include "support/setting.hpp"

#include <locale>
#include <set>

namespace clsolve::test {
namespace {

struct decimal_comma : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\1"; }
};

std::string all_text(const device_profile& profile, element_type type) {
  std::string text;
  for (const program_source& source : generate_sources(profile, type)) text += source.text;
  return text;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sources)

BOOST_AUTO_TEST_CASE(each_type_layout_and_shape_has_its_own_program) {
  std::set<std::string> texts;
  std::size_t count = 0;
  for (const kernel_shape shape : {kernel_shape::cpu, kernel_shape::gpu}) {
    std::set<std::string> names;
    for (int type = 0; type < 4; ++type) {
      for (const auto& source : generate_sources({shape}, static_cast<element_type>(type))) {
        BOOST_TEST(names.insert(source.name).second, source.name << " is repeated");
        texts.insert(source.text.substr(source.text.find('\n')));
        ++count;
      }
    }
    BOOST_TEST(names.contains("gemm.complex_double.row.general"));
    BOOST_TEST(names.contains("spmv.float.long.strided"));
  }
  BOOST_TEST(texts.size() == count);
}

BOOST_AUTO_TEST_CASE(single_precision_needs_no_double) {
  for (const kernel_shape shape : {kernel_shape::cpu, kernel_shape::gpu}) {
    BOOST_TEST(all_text({shape}, element_type::complex_float).find("double") == std::string::npos);
    BOOST_TEST(all_text({shape}, element_type::float64).find("cl_khr_fp64") != std::string::npos);
  }
}

BOOST_AUTO_TEST_CASE(the_locale_changes_nothing) {
  const std::string plain = all_text({}, element_type::float32);
  const auto files = [] {
    const scratch_folder folder;
    const auto a = host_matrix<double>::sparse(12345, 12345, {{12344, 999, 1234.5}});
    write_matrix_market(folder.path / "a.mtx", a);
    BOOST_TEST(read_matrix_market<double>(folder.path / "a.mtx").values() == a.values());
    const device target = find_device();
    write_profile(folder.path / "p.json", target, target.profile());
    BOOST_TEST(read_profile(folder.path / "p.json", target).task_size ==
               target.profile().task_size);
    return contents(folder.path / "a.mtx") + contents(folder.path / "p.json");
  };
  const std::string plain_files = files();
  const std::locale before = std::locale::global(std::locale(std::locale(), new decimal_comma));
  const std::string local = all_text({}, element_type::float32);
  const std::string local_files = files();
  std::locale::global(before);
  BOOST_TEST((local == plain));
  BOOST_TEST(local_files == plain_files);
}

BOOST_AUTO_TEST_CASE(an_index_type_is_refused) {
  check_throws([] { generate_sources({}, element_type::int32); }, "scalar types only");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
