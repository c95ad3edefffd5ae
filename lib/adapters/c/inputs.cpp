// Options, contexts and matrices.

#include "adapters/c/boundary.hpp"

#include <algorithm>

namespace clsolve::adapters {
namespace {

template <class Make>
for_any_scalar<host_matrix> of_type(int type, const Make& make) {
  switch (place_among(type, CLSOLVE_FLOAT, 4, "the scalar type")) {
    case 0: return make(0.0F);
    case 1: return make(0.0);
    case 2: return make(std::complex<float>());
    default: return make(std::complex<double>());
  }
}

template <class T>
host_matrix<T> copy_of_dense(layout order, std::int64_t rows, std::int64_t cols, const T* values,
                             std::int64_t ld) {
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  const bool by_rows = order == layout::row_major;
  if (std::min(rows, cols) < 0 || std::max({rows, cols, ld}) > most || ld < (by_rows ? cols : rows))
    refuse("a matrix cannot be {} by {} with a leading dimension of {}", rows, cols, ld);
  if (rows * cols > 0) non_null(values, "the array of values");
  std::vector<T> copy;
  copy.reserve(static_cast<std::size_t>(rows * cols));
  for (std::int64_t j = 0; j < cols; ++j)
    for (std::int64_t i = 0; i < rows; ++i)
      copy.push_back(values[by_rows ? i * ld + j : i + j * ld]);
  return host_matrix<T>::dense(rows, cols, std::move(copy));
}

template <class List>
const char* name_at(int index, List list) noexcept {
  const char* name = nullptr;
  guarded([&] {
    const auto all = list();
    if (index >= 0 && index < std::ssize(all)) name = all.begin()[index].name();
  });
  return name;
}

}  // namespace
}  // namespace clsolve::adapters

using namespace clsolve;
using namespace clsolve::adapters;

const char* clsolve_method_name(int index) { return name_at(index, list_methods); }
const char* clsolve_factors_name(int index) { return name_at(index, list_preconditioners); }

int clsolve_options_create(clsolve_options** options) {
  return created(options, [] { return named_options(); });
}

void clsolve_options_destroy(clsolve_options* options) { delete options; }

int clsolve_options_set(clsolve_options* options, const char* name, const char* value) {
  return guarded([&] {
    non_null(options, "the options' handle")
        ->values.set(non_null(name, "the name"), non_null(value, "the value"));
  });
}

int clsolve_options_set_matrix(clsolve_options* options, const char* name,
                               const clsolve_matrix* value) {
  return guarded([&] {
    const auto* real = std::get_if<host_matrix<double>>(&non_null(value, "the matrix")->a);
    if (real == nullptr) refuse("an option's matrix must be of CLSOLVE_DOUBLE");
    non_null(options, "the options' handle")->values.set_matrix(non_null(name, "the name"), *real);
  });
}

int clsolve_options_set_progress(clsolve_options* options, clsolve_progress progress, void* data) {
  return guarded([&] {
    auto& callback = non_null(options, "the options' handle")->values.solve.progress;
    callback = nullptr;
    if (progress == nullptr) return;
    callback = [=](const solve_progress& now) {
      return progress(data, now.iteration(), now.relative_residual()) == 0;
    };
  });
}

int clsolve_context_create(const clsolve_options* options, clsolve_context** context) {
  return created(context, [&] {
    const named_options& given = settings_of(options);
    return clsolve::context::create(find_device(given.device), given.context);
  });
}

int clsolve_context_wrap(clsolve_cl_queue queue, const clsolve_options* options,
                         clsolve_context** context) {
  return created(context, [&] {
    return clsolve::context::wrap(non_null(queue, "the queue"), settings_of(options).context);
  });
}

void clsolve_context_destroy(clsolve_context* context) { delete context; }

int clsolve_matrix_compressed(int type, int layout, int given, int64_t rows, int64_t cols,
                              int64_t entries, int index_type, int base, const void* offsets,
                              const void* indices, const void* values, clsolve_matrix** matrix) {
  bool has_given_order = false;
  const auto copy = [&]<class T, class Index>(T, Index) {
    auto a = host_matrix<T>::compressed(compressed_arrays<T, Index>{
        rows, cols, entries, static_cast<const Index*>(offsets), static_cast<const Index*>(indices),
        static_cast<const T*>(values), layout_of(layout),
        static_cast<given_entries>(place_among(given, CLSOLVE_ALL_ENTRIES, 3, "what is given")),
        base == 0 ? index_base::zero : index_base::one});
    has_given_order =
        layout == CLSOLVE_ROW_MAJOR && given == CLSOLVE_ALL_ENTRIES &&
        std::ssize(a.columns()) == entries &&
        std::equal(a.columns().begin(), a.columns().end(), static_cast<const Index*>(indices),
                   [&](std::int32_t own, Index theirs) { return own == theirs - base; });
    return a;
  };
  return created(matrix, [&] {
    if (base != 0 && base != 1) refuse("the index base is {}, but must be 0 or 1", base);
    const bool wide = place_among(index_type, CLSOLVE_INT32, 2, "the index type") == 1;
    clsolve_matrix made{
        of_type(type, [&](auto t) { return wide ? copy(t, int64_t{0}) : copy(t, int32_t{0}); })};
    made.has_given_order = has_given_order;
    return made;
  });
}

int clsolve_matrix_dense(int type, int layout, int64_t rows, int64_t cols, const void* values,
                         int64_t ld, clsolve_matrix** matrix) {
  return created(matrix, [&] {
    return of_type(type, [&]<class T>(T) {
      return copy_of_dense(layout_of(layout), rows, cols, static_cast<const T*>(values), ld);
    });
  });
}

void clsolve_matrix_destroy(clsolve_matrix* matrix) { delete matrix; }
