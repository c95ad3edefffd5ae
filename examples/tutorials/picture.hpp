// Draws the tutorials' results as SVG: curves, dots and coloured triangles on labelled axes.

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace tutorial {

inline constexpr double pi = 3.14159265358979323846;

struct point {
  double x = 0;
  double y = 0;
};

/// A labelled range, with a tick at each multiple of `step`.
struct axis {
  std::string label;
  double low = 0;
  double high = 1;
  double step = 1;

  double fraction(double value) const { return (value - low) / (high - low); }
  std::vector<double> ticks() const {
    std::vector<double> values;
    for (auto k = static_cast<int>(std::ceil(low / step)); k * step <= high; ++k)
      values.push_back(k * step);
    return values;
  }
};

class picture {
 public:
  /// The plot is 400 pixels high and `width` wide. A legend or a colour scale goes to its right.
  picture(const std::string& title, axis x, axis y, int width = 540)
      : x_(std::move(x)), y_(std::move(y)), right_(left + width) {
    svg_ << "<svg xmlns='http://www.w3.org/2000/svg' width='" << right_ + 160 << "' height='"
         << bottom + 56 << "' font-family='sans-serif' font-size='14' stroke-linejoin='round'>\n"
         << "<rect width='100%' height='100%' fill='white'/>\n";
    for (const double tick : x_.ticks()) {
      line({{tick, y_.low}, {tick, y_.high}}, "#ddd", 1);
      text(column(tick), bottom + 20, "middle", tick);
    }
    for (const double tick : y_.ticks()) {
      line({{x_.low, tick}, {x_.high, tick}}, "#ddd", 1);
      text(left - 8, row(tick) + 5, "end", tick);
    }
    text((left + right_) / 2, top - 18, "middle", title);
    text((left + right_) / 2, bottom + 44, "middle", x_.label);
    svg_ << "<g transform='rotate(-90)'>";
    text(-(top + bottom) / 2, 22, "middle", y_.label);
    svg_ << "</g>\n";
  }

  void line(const std::vector<point>& points, const char* colour, double width = 1.5) {
    svg_ << "<path fill='none' stroke='" << colour << "' stroke-width='" << width << "' d='M";
    for (const point p : points) svg_ << ' ' << column(p.x) << ',' << row(p.y);
    svg_ << "'/>\n";
  }

  void dots(const std::vector<point>& points, const char* colour) {
    for (const point p : points)
      svg_ << "<circle r='2.5' cx='" << column(p.x) << "' cy='" << row(p.y) << "' fill='" << colour
           << "'/>\n";
  }

  /// Adds a line to the legend.
  void legend(const std::string& label, const char* colour) {
    legend_row_ += 22;
    text(right_ + 16, legend_row_, "start", label, colour);
  }

  /// Draws the scale by which later triangles are coloured.
  void colour_scale(axis scale) {
    scale_ = std::move(scale);
    svg_ << "<linearGradient id='scale' x1='0' y1='1' x2='0' y2='0'>";
    for (const double at : {0.0, 0.5, 1.0})
      svg_ << "<stop offset='" << at << "' stop-color='" << shade(at) << "'/>";
    svg_ << "</linearGradient>\n<rect x='" << right_ + 30 << "' y='" << top
         << "' width='20' height='" << bottom - top << "' fill='url(#scale)'/>\n";
    for (const double tick : scale_.ticks())
      text(right_ + 58, bottom + 5 - scale_.fraction(tick) * (bottom - top), "start", tick);
    text(right_ + 40, top - 18, "middle", scale_.label);
  }

  void triangle(const std::array<point, 3>& corners, double value) {
    svg_ << "<path stroke='#555' stroke-width='.3' fill='" << shade(scale_.fraction(value))
         << "' d='M";
    for (const point p : corners)
      svg_ << ' ' << std::lround(column(p.x)) << ',' << std::lround(row(p.y));
    svg_ << "z'/>\n";
  }

  void save(const std::string& path) const {
    std::ofstream file(path);
    file << svg_.str() << "</svg>\n" << std::flush;
    if (!file) throw std::runtime_error("cannot write " + path);
  }

 private:
  static constexpr double left = 70;
  static constexpr double top = 44;
  static constexpr double bottom = top + 400;

  // Positions are rounded to a tenth of a pixel, which keeps the file small.
  double column(double x) const { return tenths(left + x_.fraction(x) * (right_ - left)); }
  double row(double y) const { return tenths(bottom - y_.fraction(y) * (bottom - top)); }
  static double tenths(double value) { return std::round(10 * value) / 10; }

  /// Blue at 0, nearly white at a half, and red at 1.
  static std::string shade(double fraction) {
    const double strength = std::min(std::abs(2 * fraction - 1), 1.0);
    const auto full = fraction < 0.5 ? std::array{33, 102, 172} : std::array{178, 24, 43};
    std::ostringstream colour;
    colour << '#' << std::hex;
    for (const int channel : full) colour << std::lround(245 + strength * (channel - 245));
    return colour.str();
  }

  template <class Content>
  void text(double x, double y, const char* anchor, const Content& content,
            const char* colour = "#222") {
    svg_ << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "' fill='" << colour
         << "'>" << content << "</text>\n";
  }

  axis x_;
  axis y_;
  axis scale_;
  double right_;
  double legend_row_ = top - 10;
  std::ostringstream svg_;
};

}  // namespace tutorial
