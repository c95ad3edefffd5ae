// What releases have written to disk. Each format version adds its file to stored/.

#include <clsolve/clsolve.hpp>

#include "io/cache_folder.hpp"
#include "support/scratch_folder.hpp"

#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

namespace clsolve::test {
namespace {

const std::filesystem::path stored = CLSOLVE_STORED_FILES;

BOOST_FIXTURE_TEST_SUITE(stored_files, scratch_folder)

BOOST_AUTO_TEST_CASE(a_profile_of_version_1_keeps_every_field) {
  // A profile names its device, so it is given this one's names.
  const device target = find_device();
  auto file = nlohmann::json::parse(contents(stored / "profile-1.json"));
  file.at("device") = target.name();
  file.at("platform") = target.platform();
  file.at("driver") = target.driver_version();
  overwrite(path / "old.json", file.dump());

  const device_profile p = read_profile(path / "old.json", target);
  BOOST_TEST((p.shape == kernel_shape::gpu && p.one_launch && p.launch_work == 5'000'000'000));
  const std::vector<int> got{
      p.compute_units,  p.local_memory,      p.group_size,  p.accumulator_bytes,
      p.vector_bytes,   p.vector_registers,  p.update_rows, p.update_depth,
      p.diagonal_block, p.vector_block,      p.panel_width, p.task_size,
      p.small_order,    p.clblast_crossover, p.wait_limit,  p.widest_team};
  const std::vector<int> wanted{3,  24576, 128, 64,   16, 32,   96,   192,
                                48, 256,   4,   2048, 12, 1536, 5000, 8};
  BOOST_TEST(got == wanted, boost::test_tools::per_element());
  BOOST_TEST(context::create(target, {.profile_file = path / "old.json"}).profile().wait_limit ==
             5000);
}

BOOST_AUTO_TEST_CASE(a_cache_entry_of_version_1_gives_its_program) {
  using namespace std::string_literals;
  std::filesystem::copy(stored / "cache-1", path);
  const detail::cache_folder cache(path, 1 << 20);
  const std::string key = "Platform\nOpenCL 1.2\nDevice\nOpenCL 1.2\n1.0\n\nkernel void k() {}\n";
  BOOST_TEST(cache.read("example.float", key).value_or("") ==
             "\x7f"
             "binary\0\r\n\xff"s);
  BOOST_TEST(!cache.read("example.float", key + "// A changed kernel\n"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace clsolve::test
