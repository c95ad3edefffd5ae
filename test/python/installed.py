"""Checks an installed package, from its own interpreter."""

import ctypes
import importlib.metadata
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import scipy.sparse

import clsolve

a = scipy.sparse.csr_array([[4.0, 2], [2, 5]])
assert clsolve.solve(a, [8, 12]).round(9).tolist() == [1, 2]
assert clsolve.__version__ == importlib.metadata.version("clsolve")
for name in ("py.typed", "_core.pyi", "mkl_pardiso.h"):
    assert Path(clsolve.__file__).with_name(name).exists()
assert ctypes.CDLL(clsolve.pardiso_library()).pardiso
assert ctypes.CDLL(clsolve.ipopt_options()["hsllib"]).ma97_factor_d

with tempfile.TemporaryDirectory() as folder:
    scipy.sparse.save_npz(Path(folder, "a.npz"), a)
    np.save(Path(folder, "b.npy"), [8.0, 12])
    command = [Path(sys.prefix, "bin", "clsolve"), "solve", "a.npz", "-b", "b.npy", "-o", "x.npy"]
    report = json.loads(subprocess.check_output([*command, "--json"], cwd=folder))
    assert np.load(Path(folder, "x.npy")).ravel().round(9).tolist() == [1, 2]
print("Solved on", report["device"])
