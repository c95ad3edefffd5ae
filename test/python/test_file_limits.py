"""Small files that claim to be large, or expand to be, are refused in little memory."""

import bz2
import gzip
import io
import json
import lzma
import struct
import subprocess
import tarfile
import zipfile
import zlib

import h5py
import numpy as np
import pytest
import scipy.sparse
from command import COMMAND, run, save

pytestmark = pytest.mark.usefixtures("folder")
MIB = 1 << 20
BANNER = "%%MatrixMarket matrix coordinate real general\n"


def matlab(kind, shape, contents, claimed=0, copies=1):
    array = struct.pack("<6I2i2H", 6, 8, kind, 0, 5, 8, *shape, 1, 1) + b"A\0\0\0" + contents
    packed = zlib.compress(struct.pack("<2I", 14, claimed or len(array)) + array)
    variable = struct.pack("<2I", 15, len(packed)) + packed
    return b"MATLAB 5.0 MAT-file".ljust(124) + b"\0\1IM" + copies * variable


def matlab_4_without_entries(order, copies):
    return copies * (
        struct.pack("<5i", 2, 1, 3, 0, 2) + b"A\0" + struct.pack("<3d", order, order, 0)
    )


def tar_of_zeros():
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        member = tarfile.TarInfo("notes")
        member.size = 20 * MIB
        archive.addfile(member, io.BytesIO(bytes(member.size)))
    return bz2.compress(out.getvalue())


def zip_of_many():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_BZIP2) as archive:
        for name in "abcde":
            archive.writestr(name, bytes(4 * MIB))
    return out.getvalue()


def npz_without_entries():
    out = io.BytesIO()
    scipy.sparse.save_npz(out, scipy.sparse.coo_array((16_000_000, 16_000_000)))
    return out.getvalue()


def matlab_7_3(kind, shape, values=None):
    """Without values, the file has no room for the array that it claims."""
    with h5py.File("made", "w", userblock_size=512) as file:
        element = h5py.ref_dtype if kind == "cell" else "f8"
        array = file.create_dataset("A", shape, element, values, chunks=True)
        text = h5py.h5t.C_S1.copy()
        text.set_size(len(kind))
        scalar = h5py.h5s.create(h5py.h5s.SCALAR)
        h5py.h5a.create(array.id, b"MATLAB_class", text, scalar).write(np.array(kind, "S"), text)
    with open("made", "rb") as file:
        return b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + file.read()[128:]


CASES = {
    "dense_7_3": (lambda: matlab_7_3("double", (20000, 20000)), "--max-unpacked"),
    "cell_7_3": (lambda: matlab_7_3("cell", (20000, 20000)), "--max-unpacked"),
    "sparse": (
        lambda: matlab(5, (3, 3), struct.pack("<2I", 5, 2**31) + bytes(64), 2**32 - 8),
        "short",
    ),
    "dense": (lambda: matlab(6, (20000, 20000), struct.pack("<2I", 9, 2**31), 2**32 - 8), "short"),
    "struct": (
        lambda: matlab(2, (20000, 20000), struct.pack("<2Hi2I", 5, 4, 8, 1, 0)),
        "no matrix",
    ),
    "cell": (lambda: matlab(1, (20000, 20000), b"", copies=3000), "no matrix"),
    "version_4": (lambda: struct.pack("<5i", 0, 20000, 20000, 0, 2) + b"A\0", "short"),
    "hollow_4": (lambda: matlab_4_without_entries(16e6, 100), "several"),
    "hollow_mtx": (lambda: BANNER + "16000000 16000000 1\n1 1 1\n", "empty rows"),
    "hollow_text": (lambda: "i j v\n16000000 16000000 1\n", "empty rows"),
    "hollow_npz": (npz_without_entries, "empty rows"),
    "range": (lambda: "# name: b\n# type: range\n1 2e9 1\n", "--max-unpacked"),
    "blank_lines": (lambda: bz2.compress(b"\n" * 20 * MIB), "--max-unpacked"),
    "numbers": (lambda: bz2.compress(b"0\n" * 4 * MIB), "--max-unpacked"),
    "twice": (lambda: gzip.compress(lzma.compress(b"0 0\n" * 4 * MIB, preset=1)), "--max-unpacked"),
    "skipped": (tar_of_zeros, "--max-unpacked"),
    "members": (zip_of_many, "--max-unpacked"),
}


@pytest.mark.parametrize("name", CASES)
def test_it_is_refused_within_100_mb(name):
    make, cause = CASES[name]
    # The limit is on data, since the libraries alone take more addresses than this.
    limited = ["prlimit", "--data=100000000", COMMAND, "solve", save("a", make())]
    done = subprocess.run(limited, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert cause in done.stderr


def test_what_merely_compresses_well_is_read():
    np.savez_compressed("a.npz", A=np.eye(2), mask=np.zeros((2000, 2000), "u1"))
    assert run("info", "a.npz", "--variable", "A")[0] == 0
    np.save("a.npy", np.eye(2000, dtype="b"))
    with open("a.npy", "rb") as plain:
        save("a.bz2", bz2.compress(plain.read()))
    assert "--max-unpacked" in run("info", "a.bz2")[2]
    assert run("info", "a.bz2", "--max-unpacked", "40M")[0] == 0


def test_a_large_file_of_version_7_3_is_read():
    values = np.random.default_rng(1).random((2500, 2000))
    facts = json.loads(
        run("info", save("a", matlab_7_3("double", values.shape, values)), "--json")[1]
    )
    assert (facts["rows"], facts["sum"][0]) == (2000, pytest.approx(values.sum()))


def test_a_long_b_may_have_one_entry():
    scipy.sparse.save_npz("a.npz", scipy.sparse.eye_array(300_000, format="csr"))
    assert run("solve", "a.npz", "-b", save("b", BANNER + "300000 1 1\n7 1 2\n"))[0] == 0
    assert "empty" in run("solve", "a.npz", "-b", save("b", BANNER + "300000 400 1\n7 1 2\n"))[2]
