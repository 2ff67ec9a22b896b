"""The kernels of kernels.cu on Numba's CUDA simulator. Prints a line for each: its name, its work and its seconds.

The sizes are small, since Numba makes a Python thread for each CUDA thread."""

import os
import time
from typing import Any

os.environ["NUMBA_ENABLE_CUDASIM"] = "1"

import numpy as np
from numba import cuda, float32

TILE, BLOCK = 16, 256


@cuda.jit
def naive_matmul(a: Any, b: Any, c: Any, n: int) -> None:
    column, row = cuda.grid(2)
    if row < n and column < n:
        total = float32(0)
        for k in range(n):
            total += a[row * n + k] * b[k * n + column]
        c[row * n + column] = total


@cuda.jit
def tiled_matmul(a: Any, b: Any, c: Any, n: int) -> None:
    a_tile = cuda.shared.array((TILE, TILE), float32)
    b_tile = cuda.shared.array((TILE, TILE), float32)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    column, row = cuda.grid(2)
    total = float32(0)
    for first in range(0, n, TILE):
        a_tile[y, x] = a[row * n + first + x]
        b_tile[y, x] = b[(first + y) * n + column]
        cuda.syncthreads()
        for k in range(TILE):
            total += a_tile[y, k] * b_tile[k, x]
        cuda.syncthreads()
    c[row * n + column] = total


@cuda.jit
def reduction(a: Any, b: Any, c: Any, n: int) -> None:
    sums = cuda.shared.array(BLOCK, float32)
    thread, step = cuda.threadIdx.x, BLOCK // 2
    sums[thread] = a[cuda.grid(1)]
    cuda.syncthreads()
    while step > 0:
        if thread < step:
            sums[thread] += sums[thread + step]
        cuda.syncthreads()
        step //= 2
    if thread == 0:
        c[cuda.blockIdx.x] = sums[0]


@cuda.jit
def vector_add(a: Any, b: Any, c: Any, n: int) -> None:
    i = cuda.grid(1)
    if i < n:
        c[i] = a[i] + b[i]


def measure(name: str, n: int, square: bool, answer: int) -> None:
    count = n * n if square else n
    a, b, c = (np.ones(count, np.float32) for _ in range(3))
    shape = ((n // TILE, n // TILE), (TILE, TILE)) if square else (n // BLOCK, BLOCK)
    start = time.perf_counter()
    globals()[name][shape](a, b, c, n)
    print(name, count * n if square else count, time.perf_counter() - start)
    assert c[0] == answer


measure("naive_matmul", 64, True, 64)
measure("tiled_matmul", 64, True, 64)
measure("reduction", 2048, False, BLOCK)
measure("vector_add", 8192, False, 2)
