#pragma once

#include "support/setting.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast.h>

// CLBlast's tuning parameters for the shared context's device.

namespace clsolve::test {

using clblast_parameters = std::unordered_map<std::string, std::size_t>;

template <class T>
constexpr clblast::Precision precision_of =
    std::array{clblast::Precision::kSingle, clblast::Precision::kDouble,
               clblast::Precision::kComplexSingle, clblast::Precision::kComplexDouble}
        .at(type_number<T>);

template <class T>
clblast_parameters parameters_of(const std::string& kernel) {
  clblast_parameters values;
  if (clblast::RetrieveParameters(shared_context().device().handle(), kernel, precision_of<T>,
                                  values) != clblast::StatusCode::kSuccess)
    throw std::runtime_error("CLBlast does not give the parameters of " + kernel);
  return values;
}

/// One of CLBlast's kernels has other parameters for as long as this lives.
template <class T>
class overridden {
 public:
  overridden(std::string kernel, const clblast_parameters& values)
      : kernel_(std::move(kernel)), before_(parameters_of<T>(kernel_)) {
    BOOST_REQUIRE(set(values));
  }
  overridden(const overridden&) = delete;
  overridden& operator=(const overridden&) = delete;
  ~overridden() { set(before_); }

 private:
  bool set(const clblast_parameters& values) const {
    return clblast::OverrideParameters(device_, kernel_, precision_of<T>, values) ==
           clblast::StatusCode::kSuccess;
  }

  cl_device_id device_ = shared_context().device().handle();
  std::string kernel_;
  clblast_parameters before_;
};

}  // namespace clsolve::test
