#pragma once

#include "conformance/report.hpp"
#include "support/setting.hpp"

namespace clsolve::conformance {

enum class level { tiny, quick, full };

struct listed_case {
  /// The shape, the suite and the case, joined by slashes.
  std::string name;
  kernel_shape shape;
  boost::unit_test::test_unit_id id;
};

/// Starts Boost.Test, and lists the cases of a level in each shape. Call it once.
std::vector<listed_case> list_cases(level depth, const std::vector<kernel_shape>& shapes,
                                    bool uses_clblast);

/// Runs one in the current `test::setting`, and fills in the outcome and the reason.
void run_case(const listed_case& c, case_result& result);

/// Registers the suite `variants`: the whole product of types, layouts and the like.
void add_variants();

}  // namespace clsolve::conformance
