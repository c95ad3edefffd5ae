// Uses the heat plate as a person would. With an argument after `--`, it saves a screenshot there.

#define BOOST_TEST_MODULE desktop
#include <boost/test/unit_test.hpp>

#include "window.hpp"

#include <QApplication>
#include <QDir>
#include <QMenu>
#include <QMenuBar>
#include <QStandardPaths>
#include <QTest>
#include <QToolBar>

#include <clocale>

namespace {

struct user {
  user() {
    window.show();
    BOOST_REQUIRE(QTest::qWaitForWindowExposed(&window));
  }

  /// The points are shares of the plate's side.
  void draw(const QString& brush, const std::vector<QPointF>& stroke) {
    auto* bar = window.findChild<QToolBar*>();
    for (QAction* action : bar->actions())
      if (action->text() == brush) QTest::mouseClick(bar->widgetForAction(action), Qt::LeftButton);
    const QWidget* canvas = window.centralWidget();
    const auto at = [&](const QPointF& point) {
      return canvas->mapTo(&window, (point * (canvas->width() - 1)).toPoint());
    };
    QTest::mousePress(window.windowHandle(), Qt::LeftButton, {}, at(stroke.front()));
    for (const QPointF& point : stroke) QTest::mouseMove(window.windowHandle(), at(point));
    QTest::mouseRelease(window.windowHandle(), Qt::LeftButton, {}, at(stroke.back()));
  }

  QString status() const { return window.findChild<QLabel*>()->text(); }
  void wait_for(const QString& start) const {
    BOOST_REQUIRE_MESSAGE(QTest::qWaitFor([&] { return status().startsWith(start); }, 300'000),
                          status().toStdString());
  }
  void click_button() { QTest::mouseClick(window.findChild<QPushButton*>(), Qt::LeftButton); }
  double temperature_at(double across) const {
    const auto column = static_cast<std::size_t>(across * heat::side);
    return window.shown().temperatures.at(heat::side / 2 * heat::side + column);
  }

  boost::unit_test::master_test_suite_t& command = boost::unit_test::framework::master_test_suite();
  int argument_count = 1;
  QApplication application{argument_count, command.argv};
  heat::window window;
};

}  // namespace

BOOST_FIXTURE_TEST_CASE(drawing_cancelling_and_changing_the_device, user) {
  BOOST_REQUIRE_EQUAL(std::localeconv()->decimal_point, ",");
  draw("Heater", {{0, 0}, {0, 1}});
  draw("Cooler", {{1, 0}, {1, 1}});
  BOOST_TEST(
      QTest::qWaitFor([&] { return window.findChild<QProgressBar*>()->value() > 0; }, 300'000));

  click_button();
  wait_for("Cancelled");
  const std::vector<float> when_cancelled = window.shown().temperatures;
  QTest::qWait(200);
  BOOST_TEST((window.shown().temperatures == when_cancelled));

  // Between two walls the temperature falls in a straight line.
  click_button();
  wait_for("Settled");
  BOOST_TEST(status().contains(QRegularExpression(R"( (49|50),\d °C)")), status().toStdString());
  BOOST_TEST(std::abs(temperature_at(0.25) - 75) < 1.5);
  BOOST_TEST(std::abs(temperature_at(0.75) - 25) < 1.5);

  // New values reach the solver: nearly all of the fall is now across the insulator.
  draw("Insulator", {{0.5, 0}, {0.5, 1}});
  wait_for("Settled");
  BOOST_TEST(temperature_at(0.25) > 97);
  BOOST_TEST(temperature_at(0.75) < 3);

  const QList<QAction*> devices = window.menuBar()->actions().front()->menu()->actions();
  BOOST_TEST(devices.size() == std::ssize(clsolve::find_devices()));
  devices.back()->trigger();
  draw("Metal", {{0.5, 0.12}, {0.5, 0.3}});
  draw("Insulator", {{0.5, 0.42}, {0.62, 0.4}, {0.72, 0.33}, {0.78, 0.22}, {0.8, 0.12}});
  draw("Cooler", {{0.26, 0.74}, {0.3, 0.78}});
  draw("Heater", {{0.72, 0.7}, {0.76, 0.78}});
  wait_for("Settled");
  BOOST_TEST(temperature_at(0.75) > 20);

  const QDir cache(QStandardPaths::writableLocation(QStandardPaths::CacheLocation));
  BOOST_TEST(!cache.entryList({"*.clsolve"}).empty());
  if (command.argc > 1) BOOST_TEST(window.grab().save(command.argv[1]));

  // The window closes in the middle of a solve.
  draw("Heater", {{0.9, 0.9}});
}
