#include "command/plot.hpp"

#include <clsolve/detail/files.hpp>
#include "problems/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace clsolve::command {
namespace {

constexpr double left = 80;
constexpr double right = 620;
constexpr double top = 50;
constexpr double bottom = 390;
/// Okabe and Ito's, which readers with any colour vision tell apart.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};

/// The least of 1, 2, 5, 10, 20 and so on that cuts `span` into at most 10 parts.
int step_for(int span) {
  for (int power = 1;; power *= 10)
    for (const int digit : {1, 2, 5})
      if (span / 10.0 <= digit * power) return digit * power;
}

class chart {
 public:
  chart(const std::vector<std::vector<double>>& curves, double tolerance) {
    include(tolerance);
    for (const std::vector<double>& curve : curves) {
      iterations_ = std::max(iterations_, static_cast<int>(curve.size()) - 1);
      for (const double residual : curve) include(residual);
    }
  }

  double x(double iteration) const { return left + (right - left) * iteration / iterations_; }
  /// Zero is at the bottom, and infinity and NaN at the top.
  double y(double residual) const {
    return height(std::isnan(residual) ? highest_ : std::log10(residual));
  }

  std::string axes() const {
    std::string svg;
    const int decades = step_for(highest_ - lowest_);
    for (int power = highest_ / decades * decades; power >= lowest_; power -= decades)
      svg += fmt::format(R"(<path d="M{0} {2:.1f}H{1}" stroke="#ddd"/>)"
                         R"(<text x="{3}" y="{2:.1f}" dy="4" text-anchor="end">1e{4}</text>)"
                         "\n",
                         left, right, height(power), left - 8, power);
    for (int i = 0; i <= iterations_; i += step_for(iterations_))
      svg += fmt::format(R"(<path d="M{0:.1f} {1}v5" stroke="black"/>)"
                         R"(<text x="{0:.1f}" y="{1}" dy="20" text-anchor="middle">{2}</text>)"
                         "\n",
                         x(i), bottom, i);
    return svg + fmt::format(R"(<path d="M{} {}V{}H{}" stroke="black" fill="none"/>)"
                             "\n",
                             left, top, bottom, right);
  }

 private:
  void include(double residual) {
    if (residual <= 0 || !std::isfinite(residual)) return;
    lowest_ = std::min(lowest_, static_cast<int>(std::floor(std::log10(residual))));
    highest_ = std::max(highest_, static_cast<int>(std::ceil(std::log10(residual))));
  }
  double height(double power) const {
    return top + (bottom - top) * std::clamp((highest_ - power) / (highest_ - lowest_), 0.0, 1.0);
  }

  int iterations_ = 1;
  int lowest_ = -1;
  int highest_ = 0;
};

std::string draw_curve(const chart& c, const std::vector<double>& curve, std::size_t number,
                       bool labelled) {
  const char* colour = colours.at(number % colours.size());
  std::string svg =
      fmt::format(R"(<polyline fill="none" stroke="{}" stroke-width="2" points=")", colour);
  double iteration = -1;
  for (const double residual : curve)
    svg += fmt::format("{:.1f},{:.1f} ", c.x(++iteration), c.y(residual));
  svg += fmt::format(R"("/><circle cx="{:.1f}" cy="{:.1f}" r="3" fill="{}"/>)"
                     "\n",
                     c.x(iteration), c.y(curve.back()), colour);
  if (labelled && number < colours.size())
    svg += fmt::format(R"(<text x="{}" y="{}" fill="{}">column {}</text>)"
                       "\n",
                       right + 12, top + 18 * static_cast<double>(number), colour, number + 1);
  return svg;
}

}  // namespace

void write_plot(const std::string& path, const std::string& title,
                const std::vector<std::vector<double>>& curves, double tolerance) {
  const chart c(curves, tolerance);
  std::string svg = fmt::format(
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="720" height="440" viewBox="0 0 720 440" font-family="sans-serif" font-size="13">
<title>{0}</title>
<rect width="720" height="440" fill="white"/>
<text x="350" y="28" text-anchor="middle" font-size="16">{0}</text>
<text x="350" y="430" text-anchor="middle">iteration</text>
<text transform="translate(22 220) rotate(-90)" text-anchor="middle">relative residual</text>
)svg",
      problems::xml_text(title));
  svg += c.axes();
  if (tolerance > 0)
    svg += fmt::format(R"(<path d="M{0} {2:.1f}H{1}" stroke="#555" stroke-dasharray="6 4"/>)"
                       R"(<text x="{0}" y="{2:.1f}" dx="6" dy="-5" fill="#555">tolerance</text>)"
                       "\n",
                       left, right, c.y(tolerance));
  for (std::size_t j = 0; j < curves.size(); ++j)
    svg += draw_curve(c, curves[j], j, curves.size() > 1);
  detail::write_whole_file(path, svg + "</svg>\n");
}

}  // namespace clsolve::command
