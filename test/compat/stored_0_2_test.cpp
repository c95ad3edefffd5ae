// What release 0.2 added to the formats on disk.

#include <clsolve/clsolve.hpp>

#include "support/scratch_folder.hpp"

#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

namespace clsolve::test {

BOOST_FIXTURE_TEST_SUITE(stored_files, scratch_folder)

BOOST_AUTO_TEST_CASE(profiles_of_versions_2_and_3_keep_every_parameter) {
  // A profile names its device, so it is given this one's names.
  const device target = find_device();
  for (const char* stored :
       {CLSOLVE_STORED_FILES "/profile-2.json", CLSOLVE_STORED_FILES "/profile-3.json"}) {
    auto file = nlohmann::json::parse(contents(stored));
    file.at("device") = target.name();
    file.at("platform") = target.platform();
    file.at("driver") = target.driver_version();
    overwrite(path / "old.json", file.dump());

    write_profile(path / "again.json", target, read_profile(path / "old.json", target));
    const nlohmann::json again = nlohmann::json::parse(contents(path / "again.json")).at("profile");
    for (const auto& [name, value] : file.at("profile").items())
      BOOST_TEST(again.at(name) == value, name);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
