"""The command, on files from NumPy's and SciPy's own writers."""

import bz2
import gzip
import io
import json
import os
import pathlib
import tarfile

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from command import COLS, ROWS, TRIPLETS, A, B, X, Z, refuses, run, save, solves, table
from systems import assert_close, random_array, regular

DATA = pathlib.Path(os.environ.get("CLSOLVE_TEST_DATA", "absent")).resolve()
pytestmark = pytest.mark.usefixtures("folder")


def matrix_market(a):
    out = io.BytesIO()
    scipy.io.mmwrite(out, a, precision=17)
    return out.getvalue()


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "dia", "bsr"])
def test_scipy_npz(form):
    blocks = {"blocksize": (2, 3)} if form == "bsr" else {}
    scipy.sparse.save_npz("a.npz", getattr(scipy.sparse, form + "_array")(Z, **blocks), form < "cs")
    solves("a.npz", "-b", "b.npy", x=np.linalg.solve(Z, B))


def test_numpy():
    for a in np.asfortranarray(A), A.astype(">f8"), (100 * A).astype("i2"), Z.astype("F"):
        np.save("a.npy", a)
        solves("a.npy", "-b", "b.npy", x=np.linalg.solve(a, B))
    np.savez("all.npz", K=A, M=2 * A, f=B, note="text")
    refuses("'K' (6 by 6), 'M' (6 by 6); choose the matrix with --variable", "all.npz")
    refuses("nothing called 'k'", "all.npz", "--variable", "k")
    solves("all.npz", "--variable", "M", "-b", "all.npz", x=X / 2)
    assert "holds a vector 'f'" in run("solve", "all.npz", "--variable", "M")[2]
    np.savez("all.npz", K=A, F=np.column_stack([B, B]))
    solves("all.npz", "--rhs-variable", "F", x=np.column_stack([X, X]))
    np.savez("all.npz", K=np.stack([A, A]), b=B)
    refuses("'K' cannot be read: the array has 3 dimensions", "all.npz")
    np.savez("all.npz", K=A, b=B, notes={"a": 1}, format="mine")
    solves("all.npz", "--variable", "K")
    np.save("a.npy", scipy.sparse.csr_matrix(A))
    refuses("save_npz", "a.npy")
    np.save("a.npy", np.ones((2, 2, 2)))
    refuses("3 dimensions", "a.npy")


@pytest.mark.parametrize("options", [{}, {"do_compression": True}, {"format": "4"}])
def test_matlab(options):
    scipy.io.savemat("a.mat", {"K": scipy.sparse.csc_matrix(A), "b": B, "n": 6}, **options)
    solves("a.mat")
    scipy.io.savemat("a.mat", {"K": scipy.sparse.csc_matrix(Z), "f": B, "g": X}, **options)
    refuses("--rhs-variable", "a.mat", "-b", "a.mat")
    solves("a.mat", "--rhs-variable", "f", x=np.linalg.solve(Z, B))
    scipy.io.savemat("a.mat", {"K": A}, **options)
    solves("a.mat", "-b", "b.npy")
    whole = pathlib.Path("a.mat").read_bytes()
    solves("/dev/stdin", "-b", "b.npy", piped=whole)
    refuses("cut short", save("cut.mat", whole[:-9]))
    if options.get("do_compression"):
        refuses("damaged", save("bad.mat", whole[:-1] + bytes([whole[-1] ^ 1])))


def test_matlab_4_lists_entries_in_any_order_or_none():
    for a, form in (A, scipy.sparse.csr_matrix), (Z, scipy.sparse.coo_matrix):
        empty = scipy.sparse.csr_matrix((6, 6))
        scipy.io.savemat("a.mat", {"C": empty, "K": form(a), "t": "text", "b": B}, format="4")
        solves("a.mat", "--variable", "K", x=np.linalg.solve(a, B))
    assert json.loads(run("info", "a.mat", "--variable", "C", "--json")[1])["entries"] == 0


def test_scipy_coordinates_in_one_array():
    for order in "CF":
        coords = np.array([ROWS, COLS], order=order)
        np.savez("a.npz", format=b"coo", shape=A.shape, data=A[ROWS, COLS], coords=coords)
        solves("a.npz", "-b", "b.npy")
    for form in scipy.sparse.coo_array, scipy.sparse.csr_array:
        scipy.sparse.save_npz("b.npz", form(B))
        solves("A.npy", "-b", "b.npz")


def test_the_suitesparse_collection():
    extras = {"coord": random_array((6, 2)), "names": ["a", "b"]}
    problem = {"title": "T", "A": scipy.sparse.csc_matrix(A), "b": B[:, None], "aux": extras}
    scipy.io.savemat("p.mat", {"Problem": problem})
    solves("p.mat")
    scipy.io.savemat("s.mat", {"s": {"K": A, "b": B}})
    solves("s.mat")
    solves(save("p.mat.gz", gzip.compress(pathlib.Path("p.mat").read_bytes())))
    os.mkdir("p")
    save("p/p.mtx", matrix_market(scipy.sparse.coo_array(A)))
    save("p/p_b.mtx", matrix_market(B[:, None]))
    save("p/p_M.mtx", matrix_market(2 * A))
    save("p/p_names.txt", "a\nb\n")
    for kind in "gz", "xz":
        with tarfile.open("p.tar", "w:" + kind) as archive:
            archive.add("p")
        solves("p.tar")
    whole = pathlib.Path("p.tar").read_bytes()
    solves("/dev/stdin", piped=whole)
    solves("p.tar", "--variable", "p_M", "--rhs-variable", "p_b", x=X / 2)
    refuses("cut short", save("cut.tar.xz", whole[:300]))
    solves(save("a.mtx.bz2", bz2.compress(matrix_market(A))), "-b", "b.npy")
    assert json.loads(run("solve", "p.tar", "--json")[1])["right_hand_side"] == "p.tar"


def test_harwell_boeing():
    scipy.io.hb_write("a.rua", scipy.sparse.csc_matrix(A))
    solves("a.rua", "-b", "b.npy")
    refuses("ends after", save("cut.rua", "".join(open_lines("a.rua")[:-1])))
    # Fields that touch, exponents with no letter or no sign, a scale factor and an implied point.
    packed = "\n4 1 1 1 2\nRUA 2 2 3 7\n(3I1) (2I1) (3D9.2) (1P,2F5.1)\nFG 1\n134\n12\n2\n"
    packed += " 2.00D+00-1.00-100 4.00E 01\n 20.0 8000\n 10.0 20.0\n"
    solves(save("a.rua", packed), x=np.array([1.0, 2]))
    report = json.loads(run("solve", "a.rua", "-x", "a.rua", "--method", "gmres", "--json")[1])
    assert report["iterations"] == 0
    hermitian = "T\n3 1 1 1 3\ncha 2 2 3 0\n(3I2) (3I2) (6F4.1) (4F4.1)\nM 1 1\n1 3 4\n1 2 2\n"
    hermitian += "2.0 0.0 0.0 1.0 1.0 0.0\n1 2\n2\n1.0 0.0\n"
    solves(save("a.rb", hermitian), x=np.array([1j, 2]))
    elements = "T\n3 1 1 1 1\nRSE 3 2 4 6\n(3I2) (4I2) (6F4.1) (4F4.1)\nM 1\n1 3 5\n1 2 2 3\n"
    elements += " 2.0-1.0 2.0 2.0-1.0 2.0\n 0.0 3.0 1.0 4.0\n"
    solves(save("a.rse", elements), x=np.array([1.0, 2, 3]))


@pytest.mark.parametrize(
    ("form", "lines"),
    [
        ("(3E10.3)", ["      1500     25E+2      -4.0"]),
        ("(3D10.3)", ["      1500    2500+0      -4.0"]),
        ("(1P,3G10.2)", ["      1500     25E+1     -40.0"]),
        ("(1X,2E4.3)", ["*15002500", "*-4.0"]),
        ("(2(E4.3,1X))", ["1500*2500*", "-4.0*"]),
        ("(2X,2(F4.3))", ["**15002500", "-4.0"]),
        ("(3E25.16)", ["1.5 2.5 -4"]),
        ("(T2,3F4.3/)", ["*15002500-4.0"]),
        ("(F4.3,2X,F2.1)", ["1500**25", "-4.0"]),
    ],
)
def test_fortran_formats(form, lines):
    head = f"T\n3 1 1 1\nRUA 3 3 3 0\n(4I2) (1X,3I1) {form}\n 1 2 3 4\n 123\n"
    np.save("b.npy", [1.5, 5, -12])
    solves(save("a.rua", head + "\n".join(lines)), "-b", "b.npy", x=np.array([1.0, 2, 3]))


def open_lines(name):
    return pathlib.Path(name).read_text().splitlines(keepends=True)


def with_comma(value):
    return repr(value).removesuffix(".0").replace(".", ",")


@pytest.mark.parametrize(
    "text",
    [
        table(TRIPLETS),
        table(TRIPLETS, "   ", "{:.17e}".format),
        "6 6\n" + table(TRIPLETS),
        f"% Note\n6 6 {len(ROWS)}\n" + table(TRIPLETS[::-1]),
        "\ufeffRun 3\r\n\r\nvalue,col,row\r\n,,\r\n" + table(TRIPLETS[:, ::-1], ","),
        "0 5 0 5\n" + table(TRIPLETS - [1, 1, 0]),
        "1 2 1 2\n" + table(TRIPLETS[ROWS < 2]) + "3 6 3 6\n" + table(TRIPLETS[ROWS >= 2]),
        "Note,i,j,value,weight\n" + "".join(f"x,{t},9\n" for t in table(TRIPLETS, ",").split()),
        f"6 {len(ROWS)}\n" + table(TRIPLETS),
        f"{len(ROWS)}\n" + table(TRIPLETS),
        "6 6 0\n" + table(TRIPLETS),
        "# col row value\n" + table(TRIPLETS[:, [1, 0, 2]]),
        "col_idx,row_idx,v\n" + table(TRIPLETS[:, [1, 0, 2]], ","),
        "r,c,value,element\n" + table(TRIPLETS[:, [0, 1, 2, 0]], ","),
        "\t0\t1\t2\t3\t4\t5\n" + table(np.column_stack([range(6), A]), " \t"),
        "a b c d e f\n" + "".join(f'"{k}" {table(A[k : k + 1])}' for k in range(6)),
        "Row,a,b,c,d,e,f\n" + "".join("name," + table(row[None], ",") for row in A),
        table(A, ", "),
        "6 6\n" + table(A),
        table(A, ";", with_comma),
        "Row;a;b;c;d;e;f\n" + "".join("x;" + table(row[None], ";", with_comma) for row in A),
        table(A, "\t", with_comma),
        table(A, ",", lambda value: f'"{with_comma(value)}"'),
        ",0,1,2,3,4,5\n" + table(np.column_stack([range(6), A]), ","),
    ],
    ids=range(24),
)
def test_matrices_as_text(text):
    solves(save("a.csv", text), "-b", "b.npy")


def test_lettered_columns_are_not_triplets():
    a, b = regular((10, 10)), random_array(10)
    np.save("b.npy", b)
    text = ",".join("ABCDEFGHIJ") + "\n" + table(a, ",")
    solves(save("a.csv", text), "-b", "b.npy", x=np.linalg.solve(a, b))


def test_triplets_among_short_names_are_not_dense():
    np.save("b.npy", [4.0, 6.0])
    text = "id,i,j,v,w,z\n1,1,1,2,9,9\n2,2,2,3,9,9\n3,1,2,1,9,9\n"
    solves(save("a.csv", text), "-b", "b.npy", "--symmetry", "general", x=np.array([1.0, 2.0]))


def test_vectors_as_text():
    for text in [
        "b\n" + table(B[:, None]),
        table(B[None], ","),
        table(B[None, :4]) + table(B[None, 4:]),
        "".join(f" ({value}, 0.0)\n" for value in B),
        "".join(f"{value * 1e100:f}-100\n" for value in B),
        "0 5\n" + table(np.column_stack([range(6), B])),
        "Vec Object: 2 MPI processes\n  type: mpi\nProcess [0]\n" + table(B[:, None]),
    ]:
        solves("A.npy", "-b", save("b.txt", text))
    np.savetxt("z.txt", Z)
    solves("z.txt", "-b", "b.npy", x=np.linalg.solve(Z, B))
    save("z.txt", table(np.column_stack([TRIPLETS[:, :2], Z[ROWS, COLS].real, Z[ROWS, COLS].imag])))
    solves("z.txt", "-b", "b.npy", x=np.linalg.solve(Z, B))


def test_ambiguous_text_names_its_option():
    from_zero = table(TRIPLETS - [1, 1, 0])
    banner = f"%%MatrixMarket matrix coordinate real general\n6 6 {len(ROWS)}\n"
    for text in from_zero, banner + from_zero:
        refuses("--index-base 0", save("a", text))
        solves("a", "--index-base", "0", "-b", "b.npy")
    save("b", "4\n6\n8\n")
    refuses("--layout triplets or --layout dense", save("a", "1 1 4\n2 3 2\n3 2 4\n"))
    solves("a", "--layout", "triplets", "-b", "b", x=np.array([1.0, 2, 3]))
    x = np.linalg.solve([[1, 1, 4], [2, 3, 2], [3, 2, 4]], [4, 6, 8])
    solves("a", "--layout", "dense", "-b", "b", x=x)
    refuses("number the rows", "A.npy", "-b", save("b", table(np.column_stack([range(6), B]))))
    refuses("grouped digits", "A.npy", "-b", save("b", "Force, N\n" + "1,500.5\n" * 6))
    refuses("decimal comma", "A.npy", "-b", save("b", table(B[:, None] + 0.5, spell=with_comma)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1;1,234\n2;5\n", "group digits"),
        ("1;1,234\n2;5.5\n", "both commas and points"),
        ("1,,3\n4,5,6\n", ":1: a cell is empty"),
        ("1 2\n3 4 5\n", ":2: this triplet is outside 1 by 2"),
        ("1 2 3\n4 5\n", ":2: the line has 2 numbers"),
        ("1 2\n3 4%\n", ":2: '4%' is not a number"),
        ("#DIV/0!,1\n2,3\n", "#DIV/0!"),
        ("row,col,value\n1,1,\n", ":2: the line should have"),
        ("4\t\t\n\t4\t\n\t\t4\n", ":2: a cell is empty"),
        ("1 4 .5 0\n2 .5 4 0\n3 0 0 4\n", "number the rows"),
        ("1\n1.x\n", "'1.x' is not a number"),
        ("l,1\n2,3\n", ":1: 'l' is not a number"),
        ("0,1\n4,2\n2,5\n", "may number the columns"),
        ("2 2 4\n1 1 1\n2 1 1\n2 2 1\n", "size line for 4 entries, but 3"),
        ("0 1 0 1\n0 0 1\n1 1 1\n1 2 1\n", "join all the parts"),
        ("% A note\n%%MatrixMarket matrix coordinate real symmetric\n1 1 1\n1 1 1\n", "banner"),
        ("%%MatrixMarket matrix coordinate general\n1 1 1\n1 1 1\n", "lacks its field"),
        (b"Octave-1-L\0", "-v7"),
        ("$ K\nDMIG    KAAX           0       6       2       0\n", "Nastran's DMIG"),
        (np.array([1, 4, 8, 6, 6, 9, 9, 0, 5, 0, 5], "<u8").tobytes(), "hypre's binary"),
        ("1 2\n".encode("utf-16"), "UTF-16"),
        (b"\x7fELF\0\0", "binary file"),
        ("i j v\n1 1 1\n2000000000 2000000000 1\n", "limit"),
        ("T\n1 1 1 1\nRUA 2000000000 9 9 0\n(9I9) (9I9) (9E9.1)\n", "limit"),
        (np.array([1211216, 2**31 - 1, 9, 0], ">i4").tobytes(), "limit"),
        (b"\x93NUMPY\1\0\x39\0{'descr':'<f8','fortran_order':False,'shape':(9999,9999)}", "short"),
    ],
)
def test_bad_files(content, cause):
    refuses(cause, save("a", content))


def test_amgx():
    banner, rest = matrix_market(scipy.sparse.coo_array(A)).decode().split("\n", 1)
    solves(save("a.mtx", f"{banner}\n%%AMGX 1 1 sorted rhs\n{rest}{table(B[:, None])}"))
    refuses("AmgX", save("a.mtx", f"{banner}\n%%AMGX 2 2\n{rest}"))


@pytest.mark.parametrize("a", [A, Z], ids=["real", "complex"])
def test_the_solution_is_written_in_full(a):
    np.save("a.npy", a)
    np.save("b.npy", random_array((6, 2)))
    solve = ["solve", "a.npy", "-b", "b.npy", "--method", "lu", "-o"]
    for output in ["x.npy"], ["x.CSV"], ["x.txt"], ["x.dat", "--output-format", "text"]:
        assert run(*solve, *output)[0] == 0
    x = np.load("x.npy")
    assert_close(x, np.linalg.solve(a, np.load("b.npy")))
    np.testing.assert_array_equal(np.loadtxt("x.CSV", a.dtype, delimiter=","), x)
    np.testing.assert_array_equal(np.loadtxt("x.dat", a.dtype), x)
    np.testing.assert_array_equal(scipy.io.mmread("x.txt"), x)


@pytest.mark.parametrize("path", sorted(DATA.glob("systems/originals/*")), ids=lambda p: p.name)
def test_real_files_agree_with_their_conversions(path):
    converted = DATA / "systems" / (path.name.split(".")[0] + ".mtx.gz")
    chosen = ["--variable", "A"] if path.suffix == ".mat" else []
    status, facts, errors = run("info", path, *chosen, "--json")
    assert (status, errors) == (0, "")
    assert facts == run("info", converted, "--json")[1]
