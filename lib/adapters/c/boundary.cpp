#include "adapters/c/boundary.hpp"

#include <cstdio>

namespace clsolve::adapters {
namespace {

/// Of a fixed size, so that keeping it cannot fail, and a thread's end has nothing to run in a
/// library that may have been unloaded.
thread_local std::array<char, 4096> last_message{};

int failed(int status, const char* message) {
  std::snprintf(last_message.data(), last_message.size(), "%s", message);
  return status;
}

int status_for(error_code code) {
  switch (code) {
    case error_code::invalid_argument: return CLSOLVE_INVALID_ARGUMENT;
    case error_code::bad_file: return CLSOLVE_BAD_FILE;
    case error_code::unsupported: return CLSOLVE_UNSUPPORTED;
    case error_code::no_device: return CLSOLVE_NO_DEVICE;
    case error_code::out_of_memory: return CLSOLVE_OUT_OF_MEMORY;
    case error_code::opencl_failure: return CLSOLVE_OPENCL_FAILURE;
    case error_code::numerical_failure: return CLSOLVE_NUMERICAL_FAILURE;
    case error_code::cancelled: return CLSOLVE_CANCELLED;
    case error_code::ill_conditioned: return CLSOLVE_ILL_CONDITIONED;
  }
  return CLSOLVE_INTERNAL_ERROR;
}

}  // namespace

int status_of_exception() noexcept {
  try {
    throw;
  } catch (const error& e) {
    return failed(status_for(e.code()), e.what());
  } catch (const std::bad_alloc&) {
    return failed(CLSOLVE_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::length_error&) {
    return failed(CLSOLVE_OUT_OF_MEMORY, "the host cannot hold an array of that size");
  } catch (const std::exception& e) {
    return failed(CLSOLVE_INTERNAL_ERROR, e.what());
  } catch (...) {
    return failed(CLSOLVE_INTERNAL_ERROR, "an exception of an unknown type was thrown");
  }
}

const named_options& settings_of(const clsolve_options* options) {
  static const named_options defaults;
  return options != nullptr ? options->values : defaults;
}

int place_among(int value, int first, int count, std::string_view what) {
  if (value < first || value >= first + count)
    refuse("{} is {}, but its constants in clsolve.h run from {} to {}", what, value, first,
           first + count - 1);
  return value - first;
}

void check_arrays(std::int64_t order, std::int64_t rows, std::int64_t cols, const void* b,
                  const void* x) {
  if (rows != order || cols < 0 || cols > std::numeric_limits<std::int32_t>::max())
    refuse("the right-hand side is {} by {}, but the matrix has {} rows", rows, cols, order);
  if (rows * cols > 0) non_null(b, "the right-hand side");
  if (rows * cols > 0) non_null(x, "the solution");
}

layout layout_of(int value) {
  return place_among(value, CLSOLVE_ROW_MAJOR, 2, "the layout") == 0 ? layout::row_major
                                                                     : layout::column_major;
}

operation operation_of(int value) {
  return static_cast<operation>(place_among(value, CLSOLVE_NO_TRANS, 3, "the transpose"));
}

std::int64_t extent_of(std::size_t value, std::string_view what) {
  const auto extent = static_cast<std::int64_t>(value);
  if (extent < 0) refuse("{} is {}", what, extent);
  return extent;
}

}  // namespace clsolve::adapters

const char* clsolve_message() { return clsolve::adapters::last_message.data(); }
