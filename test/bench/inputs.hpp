#pragma once

#include "bench/peers.hpp"

#include <filesystem>
#include <set>

// The sparse systems that several groups of cases share.

namespace clsolve::bench {

shared<sparse_work> with_random_solution(const host_matrix<double>& a);

/// The real matrices in $CLSOLVE_TEST_DATA/matrices, each with a random solution.
std::vector<std::pair<std::string, shared<sparse_work>>> collection();

/// The folders in $CLSOLVE_PROBLEMS, which problems.py wrote.
std::set<std::filesystem::path> problem_folders();

/// Three grids of about `side` cubed unknowns and those folders, as `named_problem` takes them.
std::vector<std::string> multigrid_problems(int side);

}  // namespace clsolve::bench
