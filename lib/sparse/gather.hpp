#pragma once

#include "runtime/executor.hpp"
#include "sparse/pattern.hpp"

namespace clsolve::detail {

/// Values in the library's own order, with the place of each in the caller's array.
class gathered_values {
 public:
  gathered_values() = default;
  /// `sources` is in the encoding of gather.cl, and may refer to the duplicates of `a`.
  gathered_values(executor& exec, element_type type, const pattern& a, const index_list& sources)
      : sources_(upload(exec, sources)),
        duplicates_(upload(exec, a.duplicates())),
        values_(exec, type, std::ssize(sources)) {}

  void gather(executor& exec, const matrix_ref& from) const {
    const matrix_ref& to = values_.ref();
    if (to.empty()) return;
    exec.launch({family::gather, to.type}, "gather", {exec.groups_for(to.rows)},
                {to.rows, sources_, duplicates_, from, values_});
  }

  const device_array& values() const { return values_; }

 private:
  device_array sources_;
  device_array duplicates_;
  device_array values_;
};

}  // namespace clsolve::detail
