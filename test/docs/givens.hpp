#pragma once

// What the code on each page of the manual takes as given. Nothing here is defined or linked.

#include <clsolve/clsolve.hpp>

#include <atomic>
#include <iostream>

extern const clsolve::context ctx;

namespace readme_page {
extern std::vector<double> b;
}

namespace basics_page {
extern cl_command_queue my_queue;
extern cl_mem mem;
extern std::int64_t rows, cols, row_stride, col_stride, offset, size, stride;
extern std::int64_t row, col, first, count;
}  // namespace basics_page

namespace solver_page {
extern std::int64_t n, entries;
extern const std::int32_t *offsets, *rows;
extern const double* values;
extern clsolve::host_matrix<double> coordinates;
}  // namespace solver_page

namespace dense_page {
extern clsolve::matrix_view<double> a, b;
extern clsolve::buffer<double> subdiagonal;
extern clsolve::buffer<std::int32_t> swaps;
}  // namespace dense_page

namespace names_page {
extern clsolve::matrix_view<double> a, b;
extern clsolve::buffer<std::int32_t> swaps;
}  // namespace names_page

namespace batches_page {
extern std::vector<double> entries;
}

namespace sparse_batches_page {
extern clsolve::host_matrix<double> typical;
extern std::vector<double> values, b, x;
}  // namespace sparse_batches_page

namespace accuracy_page {
extern std::vector<double> b, x;
}

namespace sparse_page {
extern clsolve::buffer<double> b, x;
extern std::string name;
}  // namespace sparse_page

namespace multigrid_page {
extern clsolve::csr_matrix<double> a;
extern clsolve::buffer<double> b, x;
}  // namespace multigrid_page

namespace direct_page {
extern clsolve::buffer<double> new_values, b, x;
}

namespace direct_results_page {
extern clsolve::buffer<double> b, x;
}

namespace conformance_page {
extern std::filesystem::path path;
void show_warning(const std::string& text);
}  // namespace conformance_page

namespace desktop_page {
extern std::filesystem::path folder;
extern std::atomic<bool> cancelled;
extern clsolve::solver<double> solver;
extern clsolve::host_matrix<double> new_values;
extern std::vector<double> b, x;
}  // namespace desktop_page

#ifdef VIENNACL_WITH_OPENCL
namespace viennacl_page {
extern viennacl::compressed_matrix<double> a;
extern viennacl::matrix<double> u;
extern viennacl::vector<double> b, x;
}  // namespace viennacl_page
#endif

#ifdef EIGEN_WORLD_VERSION
namespace eigen_page {
extern Eigen::SparseMatrix<double> a;
extern Eigen::VectorXd b;
}  // namespace eigen_page
#endif

#ifdef PCCLSOLVE
namespace petsc_page {
extern PC pc;
}
#endif
