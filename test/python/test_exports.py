"""The command, on text in the layouts of other programs."""

import pathlib

import numpy as np
import pytest
import scipy.io
from command import ROWS, TRIPLETS, A, B, X, Z, refuses, run, save, solves, table

pytestmark = pytest.mark.usefixtures("folder")
S = A + A.T
BUSES = ["101", "102", "205", "206", "207", "31"]
UNKNOWNS = ["1u", "1v", "2u", "2v", "3i", "3j"]


def triplets(a, separator=" ", spell=repr):
    rows, cols = a.nonzero()
    values = a[rows, cols].tolist()
    lines = zip(rows + 1, cols + 1, map(spell, values), strict=True)
    return "".join(separator.join(map(str, line)) + "\n" for line in lines)


def frame(a, columns, index=None, corner="", separator=","):
    """Lay it out as pandas's to_csv does."""
    lines = [list(map(str, columns)), *([repr(v) for v in row] for row in a.tolist())]
    if index is not None:
        lines = [[str(k), *line] for k, line in zip([corner, *index], lines, strict=True)]
    return "".join(separator.join(line) + "\n" for line in lines)


def test_one_triangle_is_mirrored_or_kept_as_the_user_says():
    np.save("s.npy", S @ X)
    for half, side in (np.tril(S), "lower"), (np.triu(S), "upper"):
        for start in "", "6\n", "row col value\n":
            refuses("--symmetry symmetric", save("a", start + triplets(half)), "-b", "s.npy")
        solves("a", "--symmetry", "symmetric", "-b", "s.npy")
        solves("a", "--symmetry", "general", "-b", "b.npy", x=np.linalg.solve(half, B))
        assert run("solve", "a", "--triangle", side)[0] == 0
        np.save("a.npy", half)
        solves("a.npy", "--symmetry", "symmetric", "-b", "s.npy")
    solves(save("a", triplets(S)), "--symmetry", "symmetric", "-b", "s.npy")
    refuses("does not mirror", "A.npy", "--symmetry", "symmetric")
    h = Z + Z.conj().T
    save("a", triplets(np.tril(h)))
    solves("a", "--symmetry", "hermitian", "-b", "b.npy", x=np.linalg.solve(h, B))


def test_the_triangle_of_a_saddle_point_need_not_look_square():
    save("a", "i j v\n1 1 2\n2 2 2\n3 1 1\n3 2 1\n")
    save("b", "5\n7\n3\n")
    refuses("--symmetry", "a", "-b", "b")
    solves("a", "-b", "b", "--symmetry", "symmetric", x=X[:3])


def test_abaqus():
    labels = ["-2,1", "-1,1", "3,1", "3,2", "10,1", "10,6"]
    for a, stored in (S, np.tril(S)), (A, A):
        pairs = zip(*stored.nonzero(), strict=True)
        lines = [f"{labels[i]}, {labels[j]}, {a[i, j]: .17e}\n" for i, j in pairs]
        np.save("b.npy", a @ X)
        solves(save("job_STIF1.mtx", "".join(lines[::-1])), "-b", "b.npy")
    load = "** Assembled nodal loads\n*CLOAD, REAL\n10,6, 2.0e+00\n3,1, -1.0e+00\n"
    x = np.linalg.solve(A, [0, 0, -1, 0, 0, 2])
    solves("job_STIF1.mtx", "-b", save("load", load), x=x)
    refuses("no row with the label '9,1'", "job_STIF1.mtx", "-b", save("load", load + "9,1, 1.0"))
    save("a", "1,1,1,1,2\n2,1,1,1,1\n2,1,2,1,2\n3,1,2,1,1\n3,1,3,1,2\n")
    refuses("--layout abaqus or --layout dense", "a")
    solves("a", "--layout", "abaqus", "-b", save("b", "4\n8\n8\n"), x=X[:3])


def test_a_rectangular_matrix_needs_its_b():
    np.save("a.npy", A[:, :5])
    refuses("6 by 5, and no b is given", "a.npy")


@pytest.mark.parametrize(
    "text",
    [
        frame(A, BUSES, BUSES),
        frame(A, BUSES, BUSES, "bus"),
        frame(A, BUSES, BUSES, "K", "\t"),
        frame(A, BUSES, BUSES, "", " "),
        "Run 3\n\n" + frame(A, BUSES, BUSES, separator=";"),
        frame(A, UNKNOWNS, UNKNOWNS),
        frame(A, UNKNOWNS, UNKNOWNS, "dof"),
        frame(A, "uvwxyz", UNKNOWNS, "name"),
        frame(A, "uvwxyz", BUSES, "Node ID"),
        frame(A, range(6), BUSES, "place"),
        frame(A, np.arange(6) / 2, np.arange(6) / 2),
        frame(A, range(6)),
        "Run 3\n" + frame(A, BUSES),
        frame(A, UNKNOWNS),
        frame(A, ["gnd", 1, 2, "out", 4, 5]),
        frame(A, [f"2026-01-0{k}" for k in range(1, 7)]),
        frame(A, "ijklmn", "ijklmn"),
        "0,1,2\n" + "".join(f"{i:.0f},{j:.0f},{v!r}\n" for i, j, v in TRIPLETS.tolist()),
    ],
    ids=range(18),
)
def test_pandas(text):
    solves(save("a.csv", text), "-b", "b.npy")


def test_pandas_with_integers_or_three_columns():
    a = np.array([[4, 1, 0], [1, 4, 1], [0, 2, 4]])
    save("b", frame((a @ X[:3])[:, None], [0]))
    solves(save("a.csv", frame(a, BUSES[:3], BUSES[:3])), "-b", "b", x=X[:3])
    solves(save("a.csv", frame(a, range(3))), "-b", "b", x=X[:3])


def test_labels_put_the_rows_of_b_in_their_places():
    order = [2, 0, 5, 1, 4, 3]
    column = B[order, None]
    for text in [
        frame(column, ["value"], np.add(order, 1), "row"),
        frame(column, ["f"], order, "Index"),
        frame(column, [0], order),
        "value,row\n" + table(np.column_stack([column, order]), ","),
        "row,col,value\n" + table(np.column_stack([np.add(order, 1), [1] * 6, column]), ","),
        frame(B[:, None], ["p"], BUSES, "bus"),
        "# row,value\n" + table(np.column_stack([order, column]), ",", "{:.18e}".format),
        frame(np.column_stack([order, column]), ["row", "value"], range(6)),
        frame(column, [0], order, separator="\t"),
    ]:
        solves("A.npy", "-b", save("b.csv", text))
    save("a.csv", frame(A, BUSES, BUSES))
    for corner in "", "bus":
        solves("a.csv", "-b", save("b.csv", frame(column, [0], np.take(BUSES, order), corner)))
    solves("a.csv", "-b", save("b.csv", frame(B[:, None], [0], range(6))))
    refuses("one row for each", "a.csv", "-b", save("b.csv", frame(column[:5], [0], BUSES[:5])))
    refuses("number the rows", "A.npy", "-b", save("b.csv", frame(column, ["f"], BUSES, "spot")))
    refuses("number the rows", "A.npy", "-b", save("b", table(np.column_stack([order, column]))))


def test_labels_of_the_matrix_show_in_b():
    order = [2, 0, 5, 1, 4, 3]
    for header in frame(A, BUSES, BUSES), frame(A, BUSES):
        save("a.csv", header)
        listed = frame(B[order, None], [0], np.take(BUSES, order))
        for text in listed.split("\n", 1)[1], listed.replace("101,", "101.0,"):
            solves("a.csv", "-b", save("b.csv", text))
    save("b.csv", "row,real,imag\n" + table(np.column_stack([range(6), B, -B]), ","))
    solves("A.npy", "-b", "b.csv", x=X * (1 - 1j))


def test_the_user_can_say_what_has_labels():
    save("b.csv", frame(B[:, None], [0], BUSES).split("\n", 1)[1])
    refuses("--rhs-labels rows", "A.npy", "-b", "b.csv")
    solves("A.npy", "-b", "b.csv", "--rhs-labels", "rows")
    both = np.linalg.solve(A, np.column_stack([np.array(BUSES, float), B]))
    solves("A.npy", "-b", "b.csv", "--rhs-labels", "none", x=both)
    refuses("--labels columns", save("a.csv", frame(A, np.arange(6) / 2)), "-b", "b.npy")
    solves("a.csv", "-b", "b.npy", "--labels", "columns")
    solves(save("a.csv", frame(A, range(6), BUSES)), "-b", "b.npy", "--labels", "both")
    save("a.csv", "0,1,2\n0,0,2\n1,1,4\n2,2,1\n1,0,1\n0,2,1\n")
    arguments = "a.csv", "-b", save("b", "5\n9\n3\n"), "--index-base", "0"
    refuses("--labels columns or --labels none", *arguments)
    solves(*arguments, "--labels", "columns", x=X[:3])


def test_a_b_may_list_only_some_rows():
    inverse = np.linalg.inv(A)
    solves("A.npy", "-b", save("b.csv", "row,value\n6,1\n"), x=inverse[:, 5])
    solves("A.npy", "-b", save("b.csv", "row,value\n0,1\n"), x=inverse[:, 0])
    refuses("--index-base 0 or", "A.npy", "-b", save("b.csv", "row,value\n2,1\n"))
    solves("A.npy", "-b", "b.csv", "--index-base", "1", x=inverse[:, 1])
    refuses("from 1 to 6", "A.npy", "-b", save("b.csv", "row,value\n7,1\n"))


def test_commas_that_may_be_decimal():
    a = np.array([[2.5, 1.05, 0], [-0.5, 4.5, 0], [0, 1.25, 3.5]])
    save("b", table((a @ X[:3])[:, None]))
    listed = triplets(a, ",").replace(".", ",")
    whole = listed.replace("3,3,3,5", "3,3,3\n3,3,0,5")
    spaced = "Stiffness matrix of beam\n" + triplets(a, ", ").replace(".", ",")
    for text in (
        listed,
        whole,
        spaced,
        "row,col,value\n" + listed,
        frame(a, "uvw").replace(".", ","),
    ):
        refuses("--decimal comma", save("a", text), "-b", "b")
        solves("a", "-b", "b", "--decimal", "comma", x=X[:3])
    z = np.array([[2 + 5j, 1 + 5j, 0], [5j, 4 + 5j, 0], [0, 1 + 25j, 3 + 5j]])
    solves(save("a", listed), "-b", "b", "--decimal", "point", x=np.linalg.solve(z, a @ X[:3]))
    save("b", table(B[:, None], spell=lambda value: f"{value:.17f}").replace(".", ","))
    solves("A.npy", "-b", "b", "--decimal", "comma")
    save("b", "bus,P\n" + "".join(f"{k},{v:.17f}\n" for k, v in enumerate(B, 7)).replace(".", ","))
    refuses("--decimal comma", "A.npy", "-b", "b")
    solves("A.npy", "-b", "b", "--decimal", "comma")


def test_julia():
    def spell(z):
        return f"{z.real!r} {'-' if z.imag < 0 else '+'} {abs(z.imag)!r}im"

    for separator in "\t", ",", " ":
        solves(save("a", table(Z, separator, spell)), "-b", "b.npy", x=np.linalg.solve(Z, B))
    save("b", "1.0f0 - 2.5f-1im\n" + "0.0f0 + 0.0f0im\n" * 5)
    solves("A.npy", "-b", "b", x=np.linalg.inv(A)[:, 0] * (1 - 0.25j))


def test_petsc_for_matlab():
    script = f"%Mat Object: K 1 MPI process\n% Size = 6 6 \nzzz = zeros({len(ROWS)},3);\n"
    script += f"zzz = [\n{table(TRIPLETS)}];\n K = spconvert(zzz);\n"
    vector = "%Vec Object: 1 MPI process\nVec_0x8_1 = [\n"
    vector += "".join(f"{value:.16e} - 0.0e+00i\n" for value in B) + "];\n"
    solves(save("a.m", script), "-b", save("b.m", vector), x=X + 0j)
    solves(save("a.m", script + f"b = {B.tolist()};\n"))
    solves(save("a.m", f"K = zeros(6,6);\nK = [\n{table(A)}];\n"), "-b", "b.npy")
    refuses("cut short", save("a.m", script[:-30]))
    refuses("follows the closing bracket", save("a.m", "K = [1 2; 3 4]';\n"))


def test_octave():
    def variable(name, kind, fields, values=""):
        lines = [f"name: {name}", f"type: {kind}", *fields]
        return "".join(f"# {line}\n" for line in lines) + values + "\n\n"

    square = ["rows: 6", "columns: 6"]
    b = variable("b", "matrix", ["rows: 6", "columns: 1"], table(B[:, None]))
    text = "# Created by Octave 9\n" + variable("t", "string", ["elements: 1", "length: 2"], "hi")
    text += variable("c", "cell", ["rows: 1", "columns: 1"])
    text += variable("<cell-element>", "matrix", square, table(2 * A))
    text += variable("s", "scalar struct", ["ndims: 2\n 1 1", "length: 2"])
    text += variable("K", "sparse matrix", [f"nnz: {len(ROWS)}", *square], table(TRIPLETS)) + b
    solves(save("a.txt", text))
    pairs = table(Z, spell=lambda z: f"({z.real!r},{z.imag!r})")
    save("a.txt", text + variable("Z", "complex matrix", square, pairs))
    solves("a.txt", "--variable", "Z", "--rhs-variable", "s.b", x=np.linalg.solve(Z, B))
    whole = np.round(9 * A)
    text = variable("I", "int32 matrix", ["ndims: 2\n 6 6"], table(whole.T.reshape(36, 1)))
    text += variable("b", "double_range", ["base, limit, increment"], "1 6 1")
    solves(save("a.txt", text), x=np.linalg.solve(whole, X))
    refuses("cut short", save("a.txt", variable("A", "matrix", square, table(A[:5]))))


def test_no_output_replaces_more_than_the_guess():
    scipy.io.savemat("results", {"x0": X, "note": "precious"}, appendmat=False)
    with open("arrays", "wb") as file:
        np.savez(file, x0=X)
    save("labelled.csv", frame(X[:, None], ["x"], BUSES, "bus"))
    for name in "results", "arrays", "labelled.csv":
        before = pathlib.Path(name).read_bytes()
        refuses("holds more than the guess", "A.npy", "-b", "b.npy", "-x", name, "-o", "./" + name)
        assert pathlib.Path(name).read_bytes() == before
    refuses("replace the profile", "A.npy", "--profile", save("p", "{}"), "-o", "p")
    np.save("x.npy", 0 * X)
    assert run("solve", "A.npy", "-b", "b.npy", "-x", "x.npy", "-o", "x.npy")[0] == 0


def test_no_name_gets_another_format():
    for name in "x.mat", "x.NPZ", "x.mtx.bz2", "x.h5.gz":
        refuses("does not write", "A.npy", "-o", name)
        assert not pathlib.Path(name).exists()
