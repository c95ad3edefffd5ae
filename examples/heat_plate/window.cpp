#include "window.hpp"

#include <QActionGroup>
#include <QDir>
#include <QMenuBar>
#include <QStandardPaths>
#include <QStatusBar>
#include <QToolBar>

#include <cmath>
#include <numeric>

namespace heat {

window::window() {
  setWindowTitle("Heat plate");
  setCentralWidget(canvas_);
  worker_.setMaxThreadCount(1);
  status_->setTextFormat(Qt::PlainText);
  status_->setWordWrap(true);
  progress_->setTextVisible(false);
  progress_->setMaximumWidth(100);
  statusBar()->addWidget(status_, 1);
  statusBar()->addPermanentWidget(progress_);
  statusBar()->addPermanentWidget(button_);
  connect(button_, &QPushButton::clicked, this, [this] {
    if (running_)
      cancelled_ = true;
    else
      run();
  });
  stop("Draw a heater on the plate.");
  add_brushes();
  try {
    add_devices();
  } catch (const clsolve::error& e) {
    stop(e.what());
    canvas_->setEnabled(false);
    button_->setEnabled(false);
  }
}

window::~window() {
  cancelled_ = true;
  worker_.waitForDone();
}

void window::add_brushes() {
  QToolBar* bar = addToolBar("Brushes");
  auto* group = new QActionGroup(this);
  for (const auto& choice :
       {std::pair{"Heater", material::heater}, std::pair{"Cooler", material::cooler},
        std::pair{"Insulator", material::insulator}, std::pair{"Metal", material::metal}})
    group
        ->addAction(
            bar->addAction(choice.first, this, [this, choice] { canvas_->brush = choice.second; }))
        ->setCheckable(true);
  group->actions().front()->trigger();
}

void window::add_devices() {
  QMenu* menu = menuBar()->addMenu("&Device");
  auto* group = new QActionGroup(this);
  for (const clsolve::device& device : clsolve::find_devices()) {
    const QString name = QString::fromStdString(device.name()).replace("&", "&&");
    group->addAction(menu->addAction(name, this, [this, device] { use(device); }))
        ->setCheckable(true);
  }
  group->actions().front()->trigger();
}

void window::use(const clsolve::device& device) {
  const QDir cache(QStandardPaths::writableLocation(QStandardPaths::CacheLocation));
  work([this, device, folder = cache.filesystemPath()] { simulation_.emplace(device, folder); });
}

void window::work(std::function<void()> job) {
  worker_.start([this, job = std::move(job)] {
    try {
      job();
    } catch (const std::exception& e) {
      QMetaObject::invokeMethod(this, [this, why = QString(e.what())] { stop(why); });
    }
  });
}

void window::run() {
  cancelled_ = false;
  if (std::exchange(running_, true)) return;
  button_->setText("Cancel");
  status_->setText("Setting up…");
  start_step();
}

void window::start_step() {
  work([this, state = plate_]() mutable {
    if (!simulation_) throw std::runtime_error("Choose another device.");
    std::optional<double> first;
    const auto report = simulation_->step(state, [&](const clsolve::solve_progress& now) {
      if (now.iteration() > 0) {
        // The share of the digits that the residual has to lose.
        const double left = std::log(std::max(now.relative_residual() / tolerance, 1.0));
        first = std::max(first.value_or(1e-9), left);
        const int percent = qRound(100 * (1 - left / *first));
        QMetaObject::invokeMethod(this, [this, percent] { progress_->setValue(percent); });
      }
      return !cancelled_;
    });
    QMetaObject::invokeMethod(this, [this, state, report] { finish_step(state, report); });
  });
}

void window::finish_step(const plate& stepped, const clsolve::solver_report& report) {
  if (report.outcome() == clsolve::solve_outcome::cancelled) return stop("Cancelled.");
  if (!report.ok()) return stop(QString::fromStdString(report.message()));

  const std::vector<float>& now = stepped.temperatures;
  const bool settled = plate_.materials == stepped.materials &&
                       std::ranges::equal(plate_.temperatures, now,
                                          [](float a, float b) { return std::abs(a - b) < 0.01F; });
  plate_.temperatures = now;
  canvas_->update();
  const double mean = std::accumulate(now.begin(), now.end(), 0.0) / (side * side);
  if (settled) return stop(QString("Settled at a mean of %L1 °C.").arg(mean, 0, 'f', 1));
  status_->setText(
      QString("Mean %L1 °C, after %2 iterations.").arg(mean, 0, 'f', 1).arg(report.iterations()));
  start_step();
}

void window::stop(const QString& why) {
  running_ = false;
  button_->setText("Run");
  progress_->reset();
  status_->setText(why);
}

}  // namespace heat
