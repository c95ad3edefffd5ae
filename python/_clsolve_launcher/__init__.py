"""Starts the `clsolve` command. It stands apart from the package, so as not to wait for SciPy."""

import os
import signal
import site
import sys
import sysconfig
from pathlib import Path


def offer_cpu_driver() -> None:
    """Tell the library of the driver that `clsolve[cpu]` installs, which no OpenCL loader lists."""
    for prefix in (sysconfig.get_path("data"), site.getuserbase()):
        driver = Path(prefix, "lib", "libintelocl.so")
        if driver.exists():
            os.environ.setdefault("CLSOLVE_FALLBACK_DRIVER", str(driver))


def main() -> None:
    command = Path(__file__).with_name("clsolve")
    if not command.exists():
        sys.exit("clsolve: this package was built without the command, which needs CLI11")
    offer_cpu_driver()
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(command, ["clsolve", *sys.argv[1:]])
