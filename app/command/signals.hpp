#pragma once

namespace clsolve::command {

/// From now on, a signal that ends the process first lets each write remove its temporary file.
/// Call it before any thread starts.
void tidy_up_on_signals();

bool is_signalled();

/// If such a signal has come, this ends the process by it. A write that it stopped is no error to
/// report.
void end_if_signalled();

}  // namespace clsolve::command
