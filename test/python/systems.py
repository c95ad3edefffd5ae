import numpy as np
import scipy.sparse


def laplacian(side, dimensions=2):
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    a = line
    for _ in range(dimensions - 1):
        a = scipy.sparse.kronsum(a, line)
    return scipy.sparse.csr_array(a)


def random_array(shape, dtype=np.float64, seed=1):
    random = np.random.default_rng(seed)
    values = random.uniform(-1, 1, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * random.uniform(-1, 1, shape)
    return values.astype(dtype)


def regular(shape, dtype=np.float64):
    """Unsymmetric, so that a transposed matrix would show."""
    return (random_array(shape, dtype, 2) + shape[-1] * np.eye(shape[-1])).astype(dtype)


def assert_close(x, expected):
    assert x.shape == expected.shape
    tolerance = 1e-7 if np.finfo(x.dtype).bits == 64 else 1e-4
    np.testing.assert_allclose(x, expected, rtol=0, atol=tolerance * np.abs(expected).max())
