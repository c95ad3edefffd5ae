#pragma once

#include <string>
#include <vector>

namespace clsolve::command {

/// Draws relative residuals against the iteration, from 0, on a logarithmic scale, as SVG.
void write_plot(const std::string& path, const std::string& title,
                const std::vector<std::vector<double>>& curves, double tolerance);

}  // namespace clsolve::command
