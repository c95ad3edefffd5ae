"""Runs the command, whose path is CLSOLVE_COMMAND, on a small system."""

import os
import pathlib
import subprocess

import numpy as np
from systems import assert_close, regular

A = np.triu(regular((6, 6)), -1)
X = np.arange(1.0, 7)
B = A @ X
Z = A * (1 + 2j) + np.eye(6)
ROWS, COLS = A.nonzero()
TRIPLETS = np.column_stack([ROWS + 1, COLS + 1, A[ROWS, COLS]])
COMMAND = os.path.abspath(os.environ["CLSOLVE_COMMAND"])


def run(*arguments, piped=None):
    done = subprocess.run([COMMAND, *arguments], input=piped, capture_output=True, timeout=120)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def solves(*arguments, x=X, piped=None):
    status, _, errors = run("solve", *arguments, "--method", "lu", "-o", "x.npy", piped=piped)
    assert (status, errors) == (0, "")
    assert_close(np.load("x.npy"), x)


def refuses(text, *arguments):
    status, _, errors = run("solve", *arguments)
    assert status == 2
    assert text in errors


def save(name, content):
    pathlib.Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def table(values, separator=" ", spell=repr):
    lines = (separator.join(spell(v).removesuffix(".0") for v in row) for row in values.tolist())
    return "\n".join(lines) + "\n"
