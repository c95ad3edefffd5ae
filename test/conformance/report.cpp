#include "conformance/report.hpp"

#include <clsolve/detail/files.hpp>
#include "problems/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clsolve::conformance {

std::ptrdiff_t run_report::count(verdict outcome) const {
  return std::ranges::count(cases, outcome, &case_result::outcome);
}

const char* name_of(verdict outcome) {
  return std::array{"passed", "failed", "skipped"}.at(static_cast<std::size_t>(outcome));
}

void write_json(const std::string& path, const run_report& report) {
  using json = nlohmann::ordered_json;
  json cases = json::array();
  for (const case_result& c : report.cases)
    cases.push_back({{"name", c.name},
                     {"result", name_of(c.outcome)},
                     {"reason", c.reason},
                     {"seconds", c.seconds},
                     {"repeat", c.repeat}});
  const json all{{"passed", report.count(verdict::passed)},
                 {"failed", report.count(verdict::failed)},
                 {"skipped", report.count(verdict::skipped)},
                 {"device", report.target.name},
                 {"platform", report.target.platform},
                 {"driver", report.target.driver},
                 {"level", report.level},
                 {"profile", report.profile},
                 {"seed", report.seed},
                 {"cases", cases}};
  detail::write_whole_file(path, all.dump(2, ' ', false, json::error_handler_t::replace) + '\n');
}

void write_junit(const std::string& path, const run_report& report) {
  using problems::xml_text;
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuite name=\"clsolve on {}, driver {}\" tests=\"{}\" failures=\"{}\" skipped=\"{}\" "
      "errors=\"0\">\n",
      xml_text(report.target.name), xml_text(report.target.driver), report.cases.size(),
      report.count(verdict::failed), report.count(verdict::skipped));
  for (const case_result& c : report.cases) {
    const std::size_t last = c.name.rfind('/');
    xml +=
        fmt::format(R"(  <testcase classname="{}" name="{}" time="{:.3f}">)",
                    xml_text(c.name.substr(0, last)), xml_text(c.name.substr(last + 1)), c.seconds);
    if (c.outcome == verdict::skipped)
      xml += fmt::format(R"(<skipped message="{}"/>)", xml_text(c.reason));
    if (c.outcome == verdict::failed)
      xml += fmt::format(R"(<failure message="{}">{}</failure>)", xml_text(c.reason),
                         xml_text(c.repeat));
    xml += "</testcase>\n";
  }
  detail::write_whole_file(path, xml + "</testsuite>\n");
}

}  // namespace clsolve::conformance
