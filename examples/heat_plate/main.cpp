// Heat flowing through a plate that the user draws on. simulation.cpp has the calls to clsolve, and
// window.cpp keeps them off the interface's thread.

#include "window.hpp"

#include <QApplication>

int main(int argc, char** argv) {
  const QApplication application(argc, argv);
  heat::window window;
  window.show();
  return QApplication::exec();
}
