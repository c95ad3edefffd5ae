#include "multigrid/schur.hpp"

#include "blas/vector.hpp"
#include "core/fail.hpp"
#include "operator/permuted.hpp"
#include "sparse/packed_pattern.hpp"
#include "sparse/pattern.hpp"
#include "sparse/spgemm.hpp"

namespace clsolve::detail {
namespace {

void take_diagonal(const executor& exec, const csr_ref& k, const matrix_ref& diagonal) {
  launch_by_row(exec, {families::multigrid, k.values.type}, "take_diagonal", k, k.rows,
                diagonal.memory);
}

/// Which unknowns belong to A, and which to the constraints.
struct partition {
  /// Waits.
  partition(executor& exec, const csr_ref& k) {
    const scratch diagonal(exec, k.values.type, k.rows);
    const scratch found(exec, element_type::int32, k.rows);
    const plain_csr whole(exec, k);
    take_diagonal(exec, whole, diagonal.ref());
    launch_by_row(exec, {families::multigrid, k.values.type}, "classify_rows", whole, k.rows,
                  diagonal.memory(), found.memory());
    const index_list signs = download<std::int32_t>(exec, found.ref());
    const int commoner = std::reduce(signs.begin(), signs.end()) < 0 ? -1 : 1;
    for (std::int32_t i = 0; i < signs.count(); ++i) {
      const bool in_a = signs[i] == commoner;
      places.push_back(in_a ? primal.count() : -1 - dual.count());
      (in_a ? primal : dual).push_back(i);
    }
  }

  index_list primal;
  index_list dual;
  /// An unknown's place p in `primal`, or -1 - p for one in `dual`.
  index_list places;
};

/// Some of K's entries as a matrix of their own, on the host.
struct selection {
  void add(std::int32_t column, std::int32_t source) {
    columns.push_back(column);
    sources.push_back(source);
  }
  void end_row() {
    longest = std::max<extent>(longest, columns.count() - offsets.back());
    offsets.push_back(columns.count());
  }

  index_list offsets{0};
  index_list columns = {};
  index_list sources = {};
  extent longest = 0;
};

/// The same on the device.
class submatrix {
 public:
  submatrix() = default;
  submatrix(executor& exec, const selection& chosen, extent cols)
      : offsets_(device_copy(exec, chosen.offsets)),
        columns_(device_copy(exec, chosen.columns)),
        sources_(device_copy(exec, chosen.sources)),
        shape_{chosen.offsets.count() - 1,
               cols,
               offsets_.ref(),
               columns_.ref(),
               {},
               index_base::zero,
               chosen.columns.count(),
               chosen.longest} {}

  const csr_ref& shape() const { return shape_; }
  extent bytes() const { return bytes_of(offsets_) + bytes_of(columns_) + bytes_of(sources_); }
  plain_csr with_values(executor& exec, const matrix_ref& of_whole) const {
    plain_csr a(exec, shape_);
    a.borrow_values(exec, of_whole.type);
    if (a.entries > 0) permute(exec, sources_, {}, of_whole, a.values);
    return a;
  }

 private:
  device_array offsets_;
  device_array columns_;
  device_array sources_;
  csr_ref shape_;
};

/// The rows of A from a table that has a row for each unknown of K. Any other is left as it is.
void keep_primal_rows(std::optional<host_matrix<double>>& table, const partition& parts) {
  if (!table || table->rows() != parts.places.count()) return;
  std::vector<triplet<double>> kept;
  table->for_each([&](extent i, extent j, double value) {
    if (parts.places[i] >= 0)
      kept.push_back({parts.places[i], static_cast<std::int32_t>(j), value});
  });
  table = host_matrix<double>::sparse(parts.primal.count(), table->cols(), kept);
}

/// Whether most rows of A are like a mass matrix's, which do not nearly annihilate a constant.
/// Waits.
bool is_like_its_diagonal(executor& exec, const csr_ref& a) {
  const scratch count(exec, element_type::int32, 1);
  clear(exec, patterns_key(), count.ref());
  launch_by_row(exec, {families::multigrid, a.values.type}, "count_balanced_rows", a, a.rows,
                count.memory());
  return 4 * extent{download<std::int32_t>(exec, count.ref())[0]} < a.rows;
}

/// An A that needs multigrid leaves an S that its diagonal stands for well, as in Stokes flow. One
/// that is like its own diagonal leaves a Laplacian, as in Darcy flow. A constraint on the
/// multipliers, such as a mean pressure, makes S a saddle point in its turn.
operator_ref invert_complement(executor& exec, const csr_ref& s, bool is_laplacian,
                               bool single_precision, const block_makers& make) {
  block_makers inner{make.multigrid, make.jacobi, false};
  if (!is_laplacian)
    inner.multigrid = [&](executor& on, const csr_ref& a, const amg_options& /*unused*/) {
      return make.jacobi(on, a);
    };
  const amg_options options{.block_size = 1, .single_precision = single_precision};
  return make.may_nest ? make_block_diagonal(exec, s, options, inner)
                       : inner.multigrid(exec, s, options);
}

/// The inverse of diag(A, S), with A's unknowns first. See schur.cl.
class block_diagonal final : public operator_base {
 public:
  block_diagonal(executor& exec, const csr_ref& k, const partition& parts, amg_options options,
                 const block_makers& make)
      : operator_base(k.rows, k.rows, exec.shared_from_this()),
        places_(device_copy(exec, parts.places)) {
    const passing_workspace temporaries(exec);
    whole_ = {exec, plain_csr(exec, k)};
    select(read_stored_pattern(exec, k), parts);
    keep_primal_rows(options.near_null, parts);
    keep_primal_rows(options.gradient ? options.gradient : options.coordinates, parts);
    const plain_csr a = a_.with_values(exec, k.values);
    of_a_ = make.multigrid(exec, a, options);

    // A column of B with many entries makes S dense.
    const std::optional<plain_csr> s =
        product_pattern(exec, constraints_.shape(), coupling_.shape(), row_order::sorted,
                        8 * k.entries + (1 << 20));
    if (!s)
      fail(error_code::out_of_memory,
           "the Schur complement would have over eight times the matrix's entries");
    complement_ = {exec, *s};
    of_s_ = invert_complement(exec, complement_with(k.values), is_like_its_diagonal(exec, a),
                              options.single_precision, make);
  }

  void apply(executor& exec, const matrix_ref& b, const matrix_ref& x) override {
    const extent first = of_a_->rows();
    of_a_->apply(exec, row_range(b, 0, first), row_range(x, 0, first));
    of_s_->apply(exec, row_range(b, first, rows() - first), row_range(x, first, rows() - first));
  }
  bool works_in_place() const override { return true; }
  operator_ref transposed() override {
    if (!of_a_->notes().is_hermitian)
      fail(error_code::unsupported, "it has a transpose only if its matrix is Hermitian");
    return conjugated(shared_from_this());
  }

  void refresh(const matrix_ref& values) override { pass_on(&operator_base::refresh, values); }
  void refactor(const matrix_ref& values) override { pass_on(&operator_base::refactor, values); }
  pivot_finding first_fault() override {
    if (const pivot_finding in_a = of_a_->first_fault(); in_a.row >= 0) return in_a;
    pivot_finding in_s = of_s_->first_fault();
    if (in_s.row >= 0) in_s.row += of_a_->rows();
    return in_s;
  }
  operator_notes notes() const override { return of_a_->notes(); }
  extent bytes() const override {
    return bytes_of(places_) + whole_.bytes() + a_.bytes() + constraints_.bytes() +
           coupling_.bytes() + complement_.bytes() + of_a_->bytes() + of_s_->bytes();
  }
  double work() const override { return of_a_->work() + of_s_->work(); }

 private:
  void select(const stored_pattern& k, const partition& parts) {
    selection a;
    selection constraints;
    selection coupling;
    for (std::int32_t i = 0; i < parts.places.count(); ++i) {
      const bool in_a = parts.places[i] >= 0;
      for (std::int32_t e = k.offsets[i]; e < k.offsets[i + 1]; ++e) {
        const std::int32_t place = parts.places[k.columns[e]];
        if (!in_a) {
          constraints.add(k.columns[e], e);
        } else if (place >= 0) {
          a.add(place, e);
        } else {
          coupling.add(-1 - place, e);
        }
      }
      if (!in_a) coupling.add(-1 - parts.places[i], 0);
      (in_a ? a : constraints).end_row();
      coupling.end_row();
    }
    a_ = {*owner(), a, parts.primal.count()};
    constraints_ = {*owner(), constraints, rows()};
    coupling_ = {*owner(), coupling, parts.dual.count()};
  }

  plain_csr complement_with(const matrix_ref& values) const {
    executor& exec = *owner();
    plain_csr k = whole_.unpacked(exec);
    k.values = values;
    const scratch diagonal(exec, values.type, rows());
    take_diagonal(exec, k, diagonal.ref());
    const plain_csr w = coupling_.with_values(exec, values);
    launch_by_row(exec, {families::multigrid, values.type}, "finish_coupling", w, rows(), places_,
                  diagonal.memory());
    plain_csr s = complement_.unpacked(exec);
    s.borrow_values(exec, values.type);
    multiply_any_rows(exec, constraints_.with_values(exec, values), w, s);
    return s;
  }

  void pass_on(void (operator_base::*take)(const matrix_ref&), const matrix_ref& values) const {
    check_values(*owner(), values, whole_.entries());
    (*of_a_.*take)(a_.with_values(*owner(), values).values);
    (*of_s_.*take)(complement_with(values).values);
  }

  device_array places_;
  packed_pattern whole_;
  submatrix a_;
  submatrix constraints_;
  submatrix coupling_;
  packed_pattern complement_;
  operator_ref of_a_;
  operator_ref of_s_;
};

}  // namespace

operator_ref make_block_diagonal(executor& exec, const csr_ref& k, const amg_options& options,
                                 const block_makers& make) {
  require_square(k);
  check_arrays(exec, k);
  const partition parts(exec, k);
  // With one block, multigrid is all there is, and its status tells of a diagonal of zeros.
  if (parts.primal.empty() || parts.dual.empty()) return make.multigrid(exec, k, options);
  operator_ref inverse = std::make_shared<block_diagonal>(exec, k, parts, options, make);
  index_list order = parts.primal;
  order.insert(order.end(), parts.dual.begin(), parts.dual.end());
  if (std::ranges::is_sorted(order)) return inverse;
  return permuted(exec, k.values.type, inverse, {order}, {inverse_of(order)});
}

}  // namespace clsolve::detail
