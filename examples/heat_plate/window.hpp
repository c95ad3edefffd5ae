#pragma once

#include "canvas.hpp"

#include <QLabel>
#include <QMainWindow>
#include <QProgressBar>
#include <QPushButton>
#include <QThreadPool>

#include <atomic>

namespace heat {

/// Steps the plate on a worker thread until it settles, and again after each stroke.
class window : public QMainWindow {
 public:
  window();
  ~window() override;

  const plate& shown() const { return plate_; }

 private:
  void add_brushes();
  void add_devices();
  void use(const clsolve::device& device);
  void run();
  void start_step();
  void finish_step(const plate& stepped, const clsolve::solver_report& report);
  void stop(const QString& why);
  /// Runs `job` on the worker thread, and shows what it throws.
  void work(std::function<void()> job);

  plate plate_;
  canvas* canvas_ = new canvas(plate_, [this] { run(); });
  QLabel* status_ = new QLabel;
  QProgressBar* progress_ = new QProgressBar;
  QPushButton* button_ = new QPushButton;
  bool running_ = false;
  std::atomic<bool> cancelled_ = false;
  /// Only the worker touches it, so the window never waits for the device.
  std::optional<simulation> simulation_;
  QThreadPool worker_;
};

}  // namespace heat
