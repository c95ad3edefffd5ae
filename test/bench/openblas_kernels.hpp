#pragma once

namespace clsolve::bench {

/// Starts the program again if OpenBLAS has not chosen its best kernels for this processor.
void choose_openblas_kernels(char** argv);

}  // namespace clsolve::bench
