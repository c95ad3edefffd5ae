#!/usr/bin/env python3
"""Times a solve with its gradient beside the solve alone, in `jax` or `torch`, for new values.

Each time is the median of warm runs in alternation. It prints JSON.
"""

import json
import statistics
import sys
import time

import numpy as np
import scipy.sparse

import clsolve


def grid(side, dimensions, drift):
    a = line = scipy.sparse.diags([-1 - drift, 2.1, -1 + drift], [-1, 0, 1], shape=(side, side))
    for _ in range(dimensions - 1):
        a = scipy.sparse.kronsum(a, line)
    return scipy.sparse.csr_array(a)


def in_jax(a, b, options):
    import jax

    jax.config.update("jax_enable_x64", True)

    def loss(values):
        return (clsolve.jax.solve(a, b, values, **options) ** 2).sum()

    both = jax.jit(loss), jax.jit(jax.value_and_grad(loss))
    return [lambda values, f=f: jax.block_until_ready(f(values)) for f in both]


def in_torch(a, b, options):
    import torch

    def loss(values, **kind):
        return clsolve.torch.solve(a, b, torch.tensor(values, **kind), **options).square().sum()

    return loss, lambda values: loss(values, requires_grad=True).backward()


def race(framework, name, a, batch=(), **options):
    random = np.random.default_rng(1)
    both, times = framework(a, np.ones(a.shape[0]), options), ([], [])
    for _ in range(7):
        for run, taken in zip(both, times, strict=True):
            values = a.data * random.uniform(1, 2, (*batch, 1))
            start = time.perf_counter()
            run(values)
            taken.append(time.perf_counter() - start)
    alone, whole = (statistics.median(taken[2:]) for taken in times)
    return {"case": name, "alone": alone, "with_gradient": whole}


if __name__ == "__main__":
    framework = {"jax": in_jax, "torch": in_torch}[sys.argv[1]]
    results = [
        race(framework, "Cholesky, 40³", grid(40, 3, 0), method="direct"),
        race(framework, "LU, 40³", grid(40, 3, 0.1), method="direct"),
        race(framework, "Cholesky, 500²", grid(500, 2, 0), method="direct"),
        race(framework, "LU, 500²", grid(500, 2, 0.1), method="direct"),
        race(framework, "Multigrid, 64³", grid(64, 3, 0), preconditioner="amg"),
        race(framework, "4 members of 24³", grid(24, 3, 0.1), (4,), method="direct"),
        race(framework, "10,000 members of 7²", grid(7, 2, 0.1), (10000,)),
    ]
    print(json.dumps(results, indent=2))
