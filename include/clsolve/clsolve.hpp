#pragma once

// The whole public API, except C's <clsolve/clsolve.h> and the adapters: <clsolve/eigen.hpp>,
// <clsolve/viennacl.hpp> and <clsolve/petsc.h>.

#include <clsolve/amg.hpp>
#include <clsolve/amg_options.hpp>
#include <clsolve/any_preconditioner.hpp>
#include <clsolve/blas.hpp>
#include <clsolve/block_factors.hpp>
#include <clsolve/bsr.hpp>
#include <clsolve/buffer.hpp>
#include <clsolve/condition.hpp>
#include <clsolve/context.hpp>
#include <clsolve/csr.hpp>
#include <clsolve/csr_matrix.hpp>
#include <clsolve/dense.hpp>
#include <clsolve/dense_solve.hpp>
#include <clsolve/device.hpp>
#include <clsolve/direct.hpp>
#include <clsolve/error.hpp>
#include <clsolve/factors.hpp>
#include <clsolve/host_matrix.hpp>
#include <clsolve/inverse.hpp>
#include <clsolve/krylov.hpp>
#include <clsolve/ldl.hpp>
#include <clsolve/linear_operator.hpp>
#include <clsolve/matrix_market.hpp>
#include <clsolve/methods.hpp>
#include <clsolve/mixed.hpp>
#include <clsolve/offset_table.hpp>
#include <clsolve/options.hpp>
#include <clsolve/outcome.hpp>
#include <clsolve/pivot_status.hpp>
#include <clsolve/precompile.hpp>
#include <clsolve/prepare.hpp>
#include <clsolve/profile_file.hpp>
#include <clsolve/properties.hpp>
#include <clsolve/qr.hpp>
#include <clsolve/schur.hpp>
#include <clsolve/shape_table.hpp>
#include <clsolve/solver.hpp>
#include <clsolve/source.hpp>
#include <clsolve/sparse_least_squares.hpp>
#include <clsolve/timings.hpp>
#include <clsolve/tridiagonal.hpp>
#include <clsolve/tuning.hpp>
#include <clsolve/views.hpp>
