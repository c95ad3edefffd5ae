#pragma once

#include "simulation.hpp"

#include <QWidget>

namespace heat {

/// Shows a plate, and paints materials on it with the mouse.
class canvas : public QWidget {
 public:
  canvas(plate& shown, std::function<void()> on_drawn);

  material brush = material::heater;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  plate& plate_;
  std::function<void()> on_drawn_;
  QPointF last_;
};

}  // namespace heat
