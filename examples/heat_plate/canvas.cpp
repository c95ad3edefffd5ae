#include "canvas.hpp"

#include <QMouseEvent>
#include <QPainter>

#include <algorithm>

namespace heat {
namespace {

constexpr int cells_across = side;
constexpr int zoom = 3;
constexpr double brush_width = 7;

QColor colour_of(material cell, float temperature) {
  if (cell == material::insulator) return Qt::darkGray;
  const float warmth = std::clamp((temperature - coldest) / (hottest - coldest), 0.0F, 1.0F);
  return QColor::fromHsvF((1 - warmth) * 2 / 3, cell == material::metal ? 0.65F : 1, 0.95F);
}

}  // namespace

canvas::canvas(plate& shown, std::function<void()> on_drawn)
    : plate_(shown), on_drawn_(std::move(on_drawn)) {
  setFixedSize(zoom * cells_across, zoom * cells_across);
  setCursor(Qt::CrossCursor);
}

void canvas::paintEvent(QPaintEvent* /*event*/) {
  QImage image(cells_across, cells_across, QImage::Format_RGB32);
  std::size_t cell = 0;
  for (int y = 0; y < cells_across; ++y)
    for (int x = 0; x < cells_across; ++x, ++cell)
      image.setPixelColor(x, y, colour_of(plate_.materials[cell], plate_.temperatures[cell]));
  QPainter(this).drawImage(rect(), image);
}

void canvas::mousePressEvent(QMouseEvent* event) {
  last_ = event->position() / zoom;
  mouseMoveEvent(event);
}

void canvas::mouseMoveEvent(QMouseEvent* event) {
  const QPointF here = event->position() / zoom;
  QImage stroke(cells_across, cells_across, QImage::Format_Grayscale8);
  stroke.fill(Qt::black);
  QPainter painter(&stroke);
  painter.setPen(QPen(Qt::white, brush_width, Qt::SolidLine, Qt::RoundCap));
  painter.drawPoint(here);
  painter.drawLine(std::exchange(last_, here), here);
  painter.end();

  auto cell = plate_.materials.begin();
  for (int y = 0; y < cells_across; ++y)
    for (int x = 0; x < cells_across; ++x, ++cell)
      if (stroke.constScanLine(y)[x] != 0) *cell = brush;
  update();
  on_drawn_();
}

}  // namespace heat
