// The sparse factorizations, the preconditioners and Schur complements. Each call that makes one
// empties the `Matrix` that it is given.

#include "adapters/python/bindings.hpp"

#include <nanobind/stl/complex.h>
#include <nanobind/stl/pair.h>

namespace clsolve::adapters {
namespace {

struct python_factors {
  for_any_scalar<named_factors> any;
};

struct python_schur {
  for_any_scalar<named_schur> any;
};

/// Gives what `work` does with the factors, of whichever type.
template <class Holder, class Work>
auto ask(Holder& holder, const Work& work) {
  return without_gil([&] { return std::visit(work, holder.any); });
}

/// Has `find(typed, view)` write X, and gives why that is in doubt, if it is.
template <class Holder, class Find>
std::string written(Holder& holder, const output& x, const Find& find) {
  return ask(holder, [&]<template <class> class Named, class T>(Named<T>& typed) {
    const staged<T> result(typed.ctx(), x);
    std::string doubt = find(typed, result.view());
    result.deliver(typed.ctx());
    return doubt;
  });
}

template <class T>
const direct_factors<T>& complete(const named_factors<T>& f) {
  return f.complete();
}
template <class T>
const schur_complement<T>& complete(const named_schur<T>& s) {
  return s.get();
}

template <class Holder>
void bind_shared(nb::class_<Holder>& type) {
  type.def("refresh", [](Holder& holder, const any_matrix& matrix) {
    run_on(holder, [&]<template <class> class Named, class T>(Named<T>& typed) {
      typed.refresh(of_same_type<T>(matrix.a));
    });
  });
  type.def("inertia", [](Holder& holder) {
    return ask(holder, [](const auto& typed) {
      const inertia_report found = complete(typed).inertia();
      return std::array{found.positive(), found.negative(), found.zero()};
    });
  });
  type.def("determinant", [](Holder& holder) {
    return ask(holder, [](const auto& typed) {
      const auto found = complete(typed).determinant();
      return std::pair(std::complex<double>(found.sign()), found.logarithm());
    });
  });
}

python_factors factors_of_matrix(const context& ctx, std::string_view name, any_matrix& matrix,
                                 named_options given) {
  given.solve.progress = heed_signals;
  return without_gil([&] {
    return std::visit(
        [&]<class T>(host_matrix<T>& a) {
          return python_factors{named_factors<T>(ctx, name, std::move(a), given)};
        },
        matrix.a);
  });
}

python_schur schur_of_matrix(const context& ctx, std::string_view name, any_matrix& matrix,
                             const std::vector<std::int64_t>& kept, named_options given) {
  given.solve.progress = heed_signals;
  return without_gil([&] {
    return std::visit(
        [&]<class T>(host_matrix<T>& a) {
          return python_schur{named_schur<T>(ctx, name, std::move(a), kept, given)};
        },
        matrix.a);
  });
}

python_schur schur_of_factors(python_factors& f, const std::vector<std::int64_t>& kept) {
  return ask(f, [&](const auto& typed) { return python_schur{typed.condensed(kept)}; });
}

std::string apply_factors(python_factors& f, const input& b, const output& x,
                          const named_options& given) {
  return written(f, x, [&]<class T>(named_factors<T>& typed, const matrix_view<T>& result) {
    return typed.solve(staged<T>(typed.ctx(), b).view(), result, given.operation);
  });
}

std::string solve_factor(python_factors& f, const input& b, const output& x, bool adjoint) {
  return written(f, x, [&]<class T>(named_factors<T>& typed, const matrix_view<T>& result) {
    const staged<T> given(typed.ctx(), b);
    adjoint ? typed.complete().solve_factor_adjoint(given.view(), result)
            : typed.complete().solve_factor(given.view(), result);
    return std::string();
  });
}

std::string find_inverse(python_factors& f, const output& x, bool on_diagonal) {
  return written(f, x, [&]<class T>(named_factors<T>& typed, const matrix_view<T>& result) {
    return doubt_in(on_diagonal ? typed.complete().inverse_diagonal(result.column(0))
                                : typed.complete().inverse_entries(result.column(0)));
  });
}

/// The bytes of its offsets and of its columns.
std::pair<nb::bytes, nb::bytes> pattern_of(const python_factors& f) {
  const auto bytes = [](const std::vector<std::int32_t>& indices) {
    return nb::bytes(indices.data(), indices.size() * sizeof(std::int32_t));
  };
  return std::visit(
      [&](const auto& typed) {
        return std::pair(bytes(typed.matrix().offsets()), bytes(typed.matrix().columns()));
      },
      f.any);
}

std::string null_vectors(python_factors& f, const output& z) {
  return written(f, z, []<class T>(named_factors<T>& typed, const matrix_view<T>& result) {
    typed.complete().null_vectors(result);
    return std::string();
  });
}

std::string copy_complement(python_schur& s, const output& x) {
  return written(s, x, []<class T>(named_schur<T>& typed, const matrix_view<T>& result) {
    return doubt_in(typed.get().copy_to(result));
  });
}

std::string condense(python_schur& s, const input& b, const output& g) {
  return written(s, g, [&]<class T>(named_schur<T>& typed, const matrix_view<T>& result) {
    return doubt_in(typed.get().condense(staged<T>(typed.ctx(), b).view(), result));
  });
}

std::string expand(python_schur& s, const input& b, const input& y, const output& x) {
  return written(s, x, [&]<class T>(named_schur<T>& typed, const matrix_view<T>& result) {
    return doubt_in(typed.get().expand(staged<T>(typed.ctx(), b).view(),
                                       staged<T>(typed.ctx(), y).view(), result));
  });
}

}  // namespace

void bind_factors(nb::module_& module) {
  nb::class_<python_schur> schur(module, "Schur");
  schur.def_static("of_matrix", schur_of_matrix)
      .def("copy_to", copy_complement)
      .def("condense", condense)
      .def("expand", expand);
  bind_shared(schur);

  nb::class_<python_factors> factors(module, "Factors");
  factors.def_static("of_matrix", factors_of_matrix)
      .def("apply", apply_factors)
      .def("solve_factor", solve_factor)
      .def("find_inverse", find_inverse)
      .def("pattern", pattern_of)
      .def("null_vectors", null_vectors)
      .def("schur", schur_of_factors)
      .def("rank",
           [](python_factors& f) {
             return ask(f, [](const auto& typed) { return typed.complete().rank(); });
           })
      .def("kind", [](const python_factors& f) {
        return std::visit([](const auto& typed) { return static_cast<int>(typed.kind()); }, f.any);
      });
  bind_shared(factors);
}

}  // namespace clsolve::adapters
