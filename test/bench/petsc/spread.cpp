#include "bench/petsc/spread.hpp"

#include <algorithm>
#include <cstdlib>

namespace clsolve::bench {
namespace {

PetscErrorCode partition(const host_matrix<double>& a, PetscInt size, int ranks,
                         std::vector<PetscInt>& owners) {
  std::vector<triplet<double>> links;
  a.for_each([&](std::int64_t i, std::int64_t j, double /*value*/) {
    const auto u = static_cast<std::int32_t>(i / size);
    const auto v = static_cast<std::int32_t>(j / size);
    if (i % size == 0) links.insert(links.end(), {{u, v, 1}, {v, u, 1}});
  });
  const auto nodes = static_cast<PetscInt>(owners.size());
  const auto graph = host_matrix<double>::sparse(nodes, nodes, links);
  Mat adjacency = nullptr;
  MatPartitioning method = nullptr;
  IS found = nullptr;
  const PetscInt* parts = nullptr;
  // With threads, Scotch would give each entrant another partition.
  setenv("SCOTCH_PTHREAD_NUMBER", "1", 1);
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, nodes, nodes, 0, nullptr, &adjacency));
  PetscCall(MatSeqAIJSetPreallocationCSR(adjacency, graph.offsets().data(), graph.columns().data(),
                                         nullptr));
  PetscCall(MatPartitioningCreate(PETSC_COMM_SELF, &method));
  PetscCall(MatPartitioningSetAdjacency(method, adjacency));
  PetscCall(MatPartitioningSetNParts(method, ranks));
  PetscCall(MatPartitioningSetType(method, MATPARTITIONINGPTSCOTCH));
  PetscCall(MatPartitioningApply(method, &found));
  PetscCall(ISGetIndices(found, &parts));
  std::copy_n(parts, nodes, owners.begin());
  PetscCall(ISRestoreIndices(found, &parts));
  PetscCall(ISDestroy(&found));
  PetscCall(MatPartitioningDestroy(&method));
  return MatDestroy(&adjacency);
}

/// Copies between an array of the first rank's and a vector.
PetscErrorCode move(const double* whole, std::int64_t size, IS rows, Vec parts, bool gathers) {
  Vec first = nullptr;
  VecScatter scatter = nullptr;
  PetscCall(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, static_cast<PetscInt>(size), PETSC_DECIDE,
                                  whole, &first));
  PetscCall(VecScatterCreate(first, rows, parts, nullptr, &scatter));
  for (const auto half : {VecScatterBegin, VecScatterEnd})
    PetscCall(gathers ? half(scatter, parts, first, INSERT_VALUES, SCATTER_REVERSE)
                      : half(scatter, first, parts, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterDestroy(&scatter));
  return VecDestroy(&first);
}

}  // namespace

PetscInt of_first(std::int64_t value) {
  MPI_Bcast(&value, 1, MPI_INT64_T, 0, PETSC_COMM_WORLD);
  return static_cast<PetscInt>(value);
}

PetscErrorCode choose_rows(const host_matrix<double>& a, PetscInt block_size, bool by_scotch,
                           IS& rows) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
  const PetscInt nodes = of_first(a.rows() / block_size);
  std::vector<PetscInt> owners(nodes);
  for (PetscInt v = 0; v < nodes; ++v)
    owners[v] = static_cast<PetscInt>(std::int64_t{v} * ranks / nodes);
  if (by_scotch && rank == 0 && ranks > 1) PetscCall(partition(a, block_size, ranks, owners));
  MPI_Bcast(owners.data(), nodes, MPIU_INT, 0, PETSC_COMM_WORLD);
  std::vector<PetscInt> own;
  for (PetscInt v = 0; v < nodes; ++v)
    if (owners[v] == rank) own.push_back(v);
  return ISCreateBlock(PETSC_COMM_WORLD, block_size, static_cast<PetscInt>(own.size()), own.data(),
                       PETSC_COPY_VALUES, &rows);
}

PetscErrorCode spread(const host_matrix<double>& whole, IS rows, IS columns, Mat& made) {
  constexpr PetscInt no_rows = 0;
  const PetscInt* offsets = whole.rows() > 0 ? whole.offsets().data() : &no_rows;
  Mat first = nullptr;
  PetscCall(MatCreate(PETSC_COMM_WORLD, &first));
  PetscCall(MatSetSizes(first, static_cast<PetscInt>(whole.rows()),
                        static_cast<PetscInt>(whole.cols()), PETSC_DECIDE, PETSC_DECIDE));
  PetscCall(MatSetType(first, MATAIJ));
  for (const auto fill : {MatSeqAIJSetPreallocationCSR, MatMPIAIJSetPreallocationCSR})
    PetscCall(fill(first, offsets, whole.columns().data(), whole.values().data()));
  PetscCall(MatCreateSubMatrix(first, rows, columns, MAT_INITIAL_MATRIX, &made));
  return MatDestroy(&first);
}

PetscErrorCode spread(const host_matrix<double>& whole, IS rows, std::vector<Vec>& made) {
  PetscInt own = 0;
  PetscInt block_size = 1;
  PetscCall(ISGetLocalSize(rows, &own));
  PetscCall(ISGetBlockSize(rows, &block_size));
  made.resize(of_first(whole.cols()));
  for (std::int64_t j = 0; Vec & v : made) {
    PetscCall(VecCreate(PETSC_COMM_WORLD, &v));
    PetscCall(VecSetSizes(v, own, PETSC_DECIDE));
    PetscCall(VecSetBlockSize(v, block_size));
    PetscCall(VecSetType(v, VECSTANDARD));
    PetscCall(move(whole.values().data() + j++ * whole.rows(), whole.rows(), rows, v, false));
  }
  return 0;
}

PetscErrorCode gather(Vec parts, IS rows, std::vector<double>& whole) {
  return move(whole.data(), std::ssize(whole), rows, parts, true);
}

}  // namespace clsolve::bench
