"""The command, on PETSc's binary files of each type of scalar."""

import json
import math

import numpy as np
import pytest
from command import A, B, Z, refuses, run, save, solves

pytestmark = pytest.mark.usefixtures("folder")
NAMES = {"f": "float", "d": "double", "F": "complex-float", "D": "complex-double"}
NAMES |= {"q": "quad", "Q": "complex-quad"}


def quadruple(value):
    fraction, exponent = math.frexp(abs(value))
    bits = (exponent + 16382 << 112) + (int(fraction * 2**113) - 2**112) if value else 0
    return (bits | int(value < 0) << 127).to_bytes(16, "big")


def scalars(values, kind):
    if kind not in "qQ":
        return np.asarray(values, ">" + kind).tobytes()
    parts = np.asarray(values, "D" if kind == "Q" else "d").ravel().view("d")
    return b"".join(map(quadruple, parts.tolist()))


def vector(values, kind, index=">i4"):
    return np.array([1211214, len(values)], index).tobytes() + scalars(values, kind)


def sparse(a, kind, index=">i4"):
    rows, cols = a.nonzero()
    header = [1211216, *a.shape, len(rows), *np.count_nonzero(a, axis=1), *cols]
    return np.array(header, index).tobytes() + scalars(a[rows, cols], kind)


def rounded(a, kind):
    return a.astype(kind).astype("D") if kind in "fF" else a


@pytest.mark.parametrize("kind", NAMES)
@pytest.mark.parametrize("index", [">i4", ">i8"])
def test_each_type(kind, index):
    a = Z if kind.isupper() else A
    x = np.linalg.solve(rounded(a, kind), rounded(B, kind))
    x = x if kind.isupper() else x.real
    named = ["--scalar-type", NAMES[kind]] if kind in "Fq" else []
    solves(save("a", sparse(a, kind, index) + vector(B, kind, index)), *named, x=x)
    whole = np.array([1211216, 6, 6, -1], index).tobytes() + scalars(a, kind)
    solves(save("a", whole), "-b", save("b", vector(B, kind, index)), *named, x=x)
    refuses("cut short", save("a", whole[:-3]))


def test_complex_single_shows_by_its_values_and_settles_its_b():
    a = np.diag([2 + 1j, 3 - 1j, 4 + 2j])
    solves(save("a", sparse(a, "F")), "-b", save("b", vector([2.5] * 3, "F")), x=2.5 / np.diag(a))
    refuses("of the type quad", "a", "--scalar-type", "quad")


@pytest.mark.parametrize("kind", "FD")
def test_real_vectors_may_follow_a_complex_system(kind):
    a = np.diag([4, 2, 1])
    whole = sparse(a, kind) + vector([4, 4, 3], kind) + 2 * vector([105, 110, 116], kind.lower())
    solves(save("a", whole), x=np.array([1, 2, 3], "D"))


def test_a_real_file_that_lost_half_a_vector_is_not_taken_for_a_complex_one():
    refuses("cut short", save("a", (sparse(A, "d") + 2 * vector(B, "d"))[:-24]))


def families(random, count):
    """Yield values as programs' matrices have them."""
    scale = 10.0 ** random.integers(-9, 12)
    noise = random.normal(size=count)
    yield noise * scale
    yield noise * 10.0 ** random.integers(-8, 8, count)
    yield np.round(noise * 100, 2)
    yield (noise * scale).astype("f").astype("d")
    yield np.round(noise * 10.0 ** random.integers(1, 9))
    yield random.choice([random.choice([2.0, 4, 6, 8, 26]), -1], count, p=[0.3, 0.7])
    yield random.choice([4.0, -1], count) * float(random.integers(2, 300)) ** 2


def test_no_type_is_taken_for_another():
    random = np.random.default_rng(1)
    asked = dict.fromkeys("dDFq", 0)
    tried = dict(asked)
    for count in 3 * [12, 60, 300]:
        for real in families(random, count):
            mixed = real + 1j * random.permutation(real) * 10.0 ** -random.choice([0, 2, 9])
            for kind, values in zip("dqDDFF", [real, real] + 2 * [real + 0j, mixed], strict=True):
                status, facts, errors = run("info", save("a", vector(values, kind)), "--json")
                tried[kind] += 1
                if status != 0:
                    assert f"--scalar-type {NAMES[kind]}" in errors
                    asked[kind] += 1
                    continue
                norm = np.linalg.norm(rounded(values, kind))
                assert json.loads(facts)["frobenius_norm"] == pytest.approx(norm, 1e-12), kind
    assert asked["d"] + asked["D"] < 0.05 * (tried["d"] + tried["D"])
