"""The 30 computations of PolyBench, written from their definitions.

Sizes are chosen so that LLVM -O2's code runs for some ten milliseconds. Kernels that touch each
element once are called many times, so that filling and hashing their arrays counts for little.
"""

import math
from collections.abc import Callable

from .affine import Array, Index, Kernel, Number

KERNELS: dict[str, Callable[[Kernel], None]] = {}
Term = Callable[[Index], Number]
ALPHA, BETA = 1.5, 1.2


def kernel(name: str) -> Callable[[Callable[[Kernel], None]], None]:
    return lambda function: KERNELS.update({name: function})


def program(name: str) -> str:
    k = Kernel()
    KERNELS[name](k)
    return k.text()


def multiply(k: Kernel, c: Array, a: Array, b: Array) -> None:
    """C = A B"""
    for i, j in k.grid(*c.shape):
        c[i, j] = 0
        for p in k.loop(a.shape[1]):
            c[i, j] += a[i, p] * b[p, j]


def column_means(k: Kernel, data: Array) -> Array:
    rows, columns = data.shape
    mean = k.array(columns)
    for j in k.loop(columns):
        mean[j] = 0
        for i in k.loop(rows):
            mean[j] += data[i, j]
        mean[j] /= rows
    return mean


@kernel("covariance")
def covariance(k: Kernel) -> None:
    n, m = 360, 300
    data, cov = k.array(n, m), k.array(m, m)
    mean = column_means(k, data)
    for i, j in k.grid(n, m):
        data[i, j] -= mean[j]
    for i in k.loop(m):
        for j in k.loop(i, m):
            cov[i, j] = 0
            for p in k.loop(n):
                cov[i, j] += data[p, i] * data[p, j]
            cov[i, j] /= n - 1
            cov[j, i] = cov[i, j]


@kernel("correlation")
def correlation(k: Kernel) -> None:
    n, m = 360, 300
    data, corr, deviation = k.array(n, m), k.array(m, m), k.array(m)
    mean = column_means(k, data)
    for j in k.loop(m):
        deviation[j] = 0
        for i in k.loop(n):
            distance = data[i, j] - mean[j]
            deviation[j] += distance * distance
        root = k.apply("math.sqrt", deviation[j] / n)
        deviation[j] = k.choose("ole", root, 0.1, 1, root)
    for i, j in k.grid(n, m):
        data[i, j] = (data[i, j] - mean[j]) / (math.sqrt(n) * deviation[j])
    for i in k.loop(m):
        corr[i, i] = 1
        for j in k.loop(i + 1, m):
            corr[i, j] = 0
            for p in k.loop(n):
                corr[i, j] += data[p, i] * data[p, j]
            corr[j, i] = corr[i, j]


@kernel("gemm")
def gemm(k: Kernel) -> None:
    """C = alpha A B + beta C"""
    n, m, depth = 320, 340, 360
    c, a, b = k.array(n, m), k.array(n, depth), k.array(depth, m)
    for i in k.loop(n):
        for j in k.loop(m):
            c[i, j] *= BETA
        for p, j in k.grid(depth, m):
            c[i, j] += ALPHA * a[i, p] * b[p, j]


@kernel("gemver")
def gemver(k: Kernel) -> None:
    """A += u1 v1' + u2 v2';  x += beta A' y + z;  w += alpha A x"""
    n, k.calls = 300, 60
    a = k.array(n, n)
    u1, v1, u2, v2, w, x, y, z = k.several(8, n)
    for i, j in k.grid(n, n):
        a[i, j] = a[i, j] + u1[i] * v1[j] + u2[i] * v2[j]
    for i, j in k.grid(n, n):
        x[i] += BETA * a[j, i] * y[j]
    for i in k.loop(n):
        x[i] += z[i]
    for i, j in k.grid(n, n):
        w[i] += ALPHA * a[i, j] * x[j]


@kernel("gesummv")
def gesummv(k: Kernel) -> None:
    """y = alpha A x + beta B x"""
    n, k.calls = 250, 200
    a, b = k.several(2, n, n)
    t, x, y = k.several(3, n)
    for i in k.loop(n):
        t[i] = y[i] = 0
        for j in k.loop(n):
            t[i] += a[i, j] * x[j]
            y[i] += b[i, j] * x[j]
        y[i] = ALPHA * t[i] + BETA * y[i]


@kernel("symm")
def symm(k: Kernel) -> None:
    """C = alpha A B + beta C, for a symmetric A kept as its lower triangle"""
    m, n = 260, 300
    c, a, b, below = k.array(m, n), k.array(m, m), k.array(m, n), k.scalar()
    for i, j in k.grid(m, n):
        below[()] = 0
        for p in k.loop(i):
            c[p, j] += ALPHA * b[i, j] * a[i, p]
            below[()] += b[p, j] * a[i, p]
        c[i, j] = BETA * c[i, j] + ALPHA * (b[i, j] * a[i, i] + below[()])


def update_triangle(k: Kernel, a: Array, term: Callable[[Index, Index, Index], Number]) -> None:
    n, m = a.shape
    c = k.array(n, n)
    for i in k.loop(n):
        for j in k.loop(i + 1):
            c[i, j] *= BETA
        for p in k.loop(m):
            for j in k.loop(i + 1):
                c[i, j] += term(i, j, p)


@kernel("syrk")
def syrk(k: Kernel) -> None:
    """C = alpha A A' + beta C"""
    a = k.array(360, 300)
    update_triangle(k, a, lambda i, j, p: ALPHA * a[i, p] * a[j, p])


@kernel("syr2k")
def syr2k(k: Kernel) -> None:
    """C = alpha A B' + alpha B A' + beta C"""
    a, b = k.several(2, 300, 250)
    update_triangle(k, a, lambda i, j, p: ALPHA * a[j, p] * b[i, p] + ALPHA * b[j, p] * a[i, p])


@kernel("trmm")
def trmm(k: Kernel) -> None:
    """B = alpha A' B, for a unit lower triangular A"""
    m, n = 300, 340
    a, b = k.array(m, m), k.array(m, n)
    for i, j in k.grid(m, n):
        for p in k.loop(i + 1, m):
            b[i, j] += a[p, i] * b[p, j]
        b[i, j] *= ALPHA


@kernel("2mm")
def two_products(k: Kernel) -> None:
    """D = alpha A B C + beta D"""
    a, b, c, d = k.array(180, 210), k.array(210, 190), k.array(190, 220), k.array(180, 220)
    ab = k.array(180, 190)
    multiply(k, ab, a, b)
    for i, j in k.grid(*d.shape):
        d[i, j] *= BETA
        for p in k.loop(190):
            d[i, j] += ALPHA * ab[i, p] * c[p, j]


@kernel("3mm")
def three_products(k: Kernel) -> None:
    """G = (A B) (C D)"""
    e, f, g = k.array(160, 170), k.array(170, 190), k.array(160, 190)
    multiply(k, e, k.array(160, 180), k.array(180, 170))
    multiply(k, f, k.array(170, 200), k.array(200, 190))
    multiply(k, g, e, f)


@kernel("atax")
def atax(k: Kernel) -> None:
    """y = A' A x"""
    m, n, k.calls = 290, 310, 120
    a, x, y, ax = k.array(m, n), k.array(n), k.array(n), k.array(m)
    for j in k.loop(n):
        y[j] = 0
    for i in k.loop(m):
        ax[i] = 0
        for j in k.loop(n):
            ax[i] += a[i, j] * x[j]
        for j in k.loop(n):
            y[j] += a[i, j] * ax[i]


@kernel("bicg")
def bicg(k: Kernel) -> None:
    """q = A p;  s = A' r"""
    n, m, k.calls = 310, 290, 120
    a, p, s, q, r = k.array(n, m), k.array(m), k.array(m), k.array(n), k.array(n)
    for j in k.loop(m):
        s[j] = 0
    for i in k.loop(n):
        q[i] = 0
        for j in k.loop(m):
            s[j] += r[i] * a[i, j]
            q[i] += a[i, j] * p[j]


@kernel("doitgen")
def doitgen(k: Kernel) -> None:
    """A[r, q, :] = A[r, q, :] C"""
    n = 70
    a, c, row = k.array(60, 50, n), k.array(n, n), k.array(n)
    for r, q in k.grid(60, 50):
        for p in k.loop(n):
            row[p] = 0
            for s in k.loop(n):
                row[p] += a[r, q, s] * c[s, p]
        for p in k.loop(n):
            a[r, q, p] = row[p]


@kernel("mvt")
def mvt(k: Kernel) -> None:
    """x1 += A y1;  x2 += A' y2"""
    n, k.calls = 300, 80
    a = k.array(n, n)
    x1, x2, y1, y2 = k.several(4, n)
    for i, j in k.grid(n, n):
        x1[i] += a[i, j] * y1[j]
    for i, j in k.grid(n, n):
        x2[i] += a[j, i] * y2[j]


@kernel("cholesky")
def cholesky(k: Kernel) -> None:
    """A = L L', in place"""
    n = 460
    a = k.array(n, n, diagonal=n)
    for i in k.loop(n):
        for j in k.loop(i):
            for p in k.loop(j):
                a[i, j] -= a[i, p] * a[j, p]
            a[i, j] /= a[j, j]
        for p in k.loop(i):
            a[i, i] -= a[i, p] * a[i, p]
        a[i, i] = k.apply("math.sqrt", a[i, i])


@kernel("durbin")
def durbin(k: Kernel) -> None:
    """Solves the Yule-Walker equations T y = -r, for the Toeplitz matrix of (1, r)"""
    n, k.calls = 1500, 10
    r, y, z = k.several(3, n)
    alpha, beta, total = k.scalar(), k.scalar(), k.scalar()
    for i in k.loop(n):
        r[i] = r[i] * 0.0002 + 0.0001  # keeps T positive definite
    y[0] = alpha[()] = k.apply("arith.negf", r[0])
    beta[()] = 1
    for p in k.loop(1, n):
        beta[()] *= 1 - alpha[()] * alpha[()]
        total[()] = r[p]
        for i in k.loop(p):
            total[()] += r[p - i - 1] * y[i]
        alpha[()] = k.apply("arith.negf", total[()]) / beta[()]
        for i in k.loop(p):
            z[i] = y[i] + alpha[()] * y[p - i - 1]
        for i in k.loop(p):
            y[i] = z[i]
        y[p] = alpha[()]


@kernel("gramschmidt")
def gramschmidt(k: Kernel) -> None:
    """A = Q R"""
    m, n = 260, 220
    a, q, r, norm = k.array(m, n), k.array(m, n), k.array(n, n), k.scalar()
    for p in k.loop(n):
        norm[()] = 0
        for i in k.loop(m):
            norm[()] += a[i, p] * a[i, p]
        r[p, p] = k.apply("math.sqrt", norm[()])
        for i in k.loop(m):
            q[i, p] = a[i, p] / r[p, p]
        for j in k.loop(p + 1, n):
            r[p, j] = 0
            for i in k.loop(m):
                r[p, j] += q[i, p] * a[i, j]
            for i in k.loop(m):
                a[i, j] -= q[i, p] * r[p, j]


@kernel("lu")
def lu(k: Kernel) -> None:
    """A = L U, in place"""
    n = 340
    a = k.array(n, n, diagonal=n)
    for i in k.loop(n):
        for j in k.loop(i):
            for p in k.loop(j):
                a[i, j] -= a[i, p] * a[p, j]
            a[i, j] /= a[j, j]
        for j in k.loop(i, n):
            for p in k.loop(i):
                a[i, j] -= a[i, p] * a[p, j]


@kernel("ludcmp")
def ludcmp(k: Kernel) -> None:
    """Solves A x = b by factoring A and substituting twice"""
    n = 340
    a, rest = k.array(n, n, diagonal=n), k.scalar()
    b, x, y = k.several(3, n)

    def remainder(first: Number, lo: Index | int, hi: Index | int, term: Term) -> Number:
        rest[()] = first
        for p in k.loop(lo, hi):
            rest[()] -= term(p)
        return rest[()]

    for i in k.loop(n):
        for j in k.loop(i):
            a[i, j] = remainder(a[i, j], 0, j, lambda p: a[i, p] * a[p, j]) / a[j, j]
        for j in k.loop(i, n):
            a[i, j] = remainder(a[i, j], 0, i, lambda p: a[i, p] * a[p, j])
    for i in k.loop(n):
        y[i] = remainder(b[i], 0, i, lambda p: a[i, p] * y[p])
    for i in k.down(0, n):
        x[i] = remainder(y[i], i + 1, n, lambda p: a[i, p] * x[p]) / a[i, i]


@kernel("trisolv")
def trisolv(k: Kernel) -> None:
    """Solves L x = b"""
    n, k.calls = 350, 200
    lower, x, b = k.array(n, n, diagonal=n), k.array(n), k.array(n)
    for i in k.loop(n):
        x[i] = b[i]
        for j in k.loop(i):
            x[i] -= lower[i, j] * x[j]
        x[i] /= lower[i, i]


@kernel("deriche")
def deriche(k: Kernel) -> None:
    """Smooths an image with Deriche's recursive filter, along rows and then along columns"""
    k.element, k.calls = "f32", 10
    rows, columns, alpha = 360, 240, 0.25
    image, smooth, causal, anticausal = k.several(4, rows, columns)
    x1, x2, y1, y2 = (k.scalar() for _ in range(4))
    decay = math.exp(-alpha)
    gain = (1 - decay) ** 2 / (1 + 2 * alpha * decay - decay**2)

    def feed_back(inputs: Number) -> Number:
        y = inputs + 2 * decay * y1[()] - decay**2 * y2[()]
        y2[()], y1[()] = y1[()], y
        return y

    def sweep(source: Array, lines: int, length: int, transposed: bool) -> None:
        for i in k.loop(lines):
            x1[()] = y1[()] = y2[()] = 0
            for j in k.loop(length):
                at = (j, i) if transposed else (i, j)
                causal[at] = feed_back(gain * source[at] + gain * decay * (alpha - 1) * x1[()])
                x1[()] = source[at]
        for i in k.loop(lines):
            x1[()] = x2[()] = y1[()] = y2[()] = 0
            for j in k.down(0, length):
                at = (j, i) if transposed else (i, j)
                inputs = gain * decay * (alpha + 1) * x1[()] - gain * decay**2 * x2[()]
                anticausal[at] = feed_back(inputs)
                x2[()], x1[()] = x1[()], source[at]
        for i, j in k.grid(rows, columns):
            smooth[i, j] = causal[i, j] + anticausal[i, j]

    sweep(image, rows, columns, False)
    sweep(smooth, columns, rows, True)


@kernel("floyd-warshall")
def floyd_warshall(k: Kernel) -> None:
    """The shortest paths between all pairs"""
    k.element, n = "i32", 280
    path = k.array(n, n)
    for via in k.loop(n):
        for i, j in k.grid(n, n):
            path[i, j] = k.apply("arith.minsi", path[i, j], path[i, via] + path[via, j])


@kernel("nussinov")
def nussinov(k: Kernel) -> None:
    """The most base pairs that a strand of RNA can fold into"""
    k.element, n = "i32", 500
    strand, best = k.array(n), k.array(n, n)
    for i in k.loop(n):
        strand[i] = k.apply("arith.andi", strand[i], 3)
        for j in k.loop(n):
            best[i, j] = 0
    for i in k.down(0, n - 2):
        for j in k.loop(i + 2, n):
            paired = best[i + 1, j - 1] + k.choose("eq", strand[i] + strand[j], 3, 1, 0)
            unpaired = k.apply("arith.maxsi", best[i, j - 1], best[i + 1, j])
            best[i, j] = k.apply("arith.maxsi", paired, unpaired)
            for p in k.loop(i + 1, j):
                best[i, j] = k.apply("arith.maxsi", best[i, j], best[i, p] + best[p + 1, j])


@kernel("adi")
def adi(k: Kernel) -> None:
    """The heat equation by alternating directions: a tridiagonal solve for each line"""
    n, steps, r = 150, 30, 0.4
    u, v, p, q = k.several(4, n, n)

    def half_step(old: Array, new: Array, transposed: bool) -> None:
        def at(line: Index, place: Index | int) -> tuple[Index | int, Index | int]:
            return (place, line) if transposed else (line, place)

        for i in k.loop(1, n - 1):
            new[at(i, 0)] = new[at(i, n - 1)] = q[i, 0] = 1
            p[i, 0] = 0
            for j in k.loop(1, n - 1):
                pivot = 1 + 2 * r - r * p[i, j - 1]
                known = r * (old[at(i - 1, j)] + old[at(i + 1, j)]) + (1 - 2 * r) * old[at(i, j)]
                p[i, j] = r / pivot
                q[i, j] = (known + r * q[i, j - 1]) / pivot
            for j in k.down(1, n - 1):
                new[at(i, j)] = p[i, j] * new[at(i, j + 1)] + q[i, j]

    for _ in k.loop(steps):
        half_step(u, v, True)
        half_step(v, u, False)


@kernel("fdtd-2d")
def fdtd(k: Kernel) -> None:
    """Maxwell's equations in a plane, on Yee's staggered grid"""
    rows, columns, steps = 150, 180, 400
    ex, ey, hz = k.several(3, rows, columns)
    source = k.array(steps)
    for t in k.loop(steps):
        for j in k.loop(columns):
            ey[0, j] = source[t]
        for i in k.loop(1, rows):
            for j in k.loop(columns):
                ey[i, j] -= 0.5 * (hz[i, j] - hz[i - 1, j])
        for i in k.loop(rows):
            for j in k.loop(1, columns):
                ex[i, j] -= 0.5 * (hz[i, j] - hz[i, j - 1])
        for i, j in k.grid(rows - 1, columns - 1):
            hz[i, j] -= 0.7 * (ex[i, j + 1] - ex[i, j] + ey[i + 1, j] - ey[i, j])


@kernel("heat-3d")
def heat(k: Kernel) -> None:
    """The heat equation in a cube, by explicit steps"""
    n = 34
    a, b = k.several(2, n, n, n)
    for _ in k.loop(120):
        for old, new in (a, b), (b, a):
            for i, j in k.grid(n, n, border=1):
                for p in k.loop(1, n - 1):
                    twice = 2 * old[i, j, p]
                    dx = old[i + 1, j, p] - twice + old[i - 1, j, p]
                    dy = old[i, j + 1, p] - twice + old[i, j - 1, p]
                    dz = old[i, j, p + 1] - twice + old[i, j, p - 1]
                    new[i, j, p] = 0.125 * dx + 0.125 * dy + 0.125 * dz + old[i, j, p]


@kernel("jacobi-1d")
def jacobi_1d(k: Kernel) -> None:
    n = 2000
    a, b = k.several(2, n)
    for _ in k.loop(6000):
        for old, new in (a, b), (b, a):
            for i in k.loop(1, n - 1):
                new[i] = (1 / 3) * (old[i - 1] + old[i] + old[i + 1])


@kernel("jacobi-2d")
def jacobi_2d(k: Kernel) -> None:
    n = 170
    a, b = k.several(2, n, n)
    for _ in k.loop(300):
        for old, new in (a, b), (b, a):
            for i, j in k.grid(n, n, border=1):
                row = old[i, j] + old[i, j - 1] + old[i, j + 1]
                new[i, j] = 0.2 * (row + old[i + 1, j] + old[i - 1, j])


@kernel("seidel-2d")
def seidel(k: Kernel) -> None:
    """Each point becomes the mean of nine, in place"""
    n = 250
    a = k.array(n, n)
    for _ in k.loop(25):
        for i, j in k.grid(n, n, border=1):
            first, *others = (a[i + di, j + dj] for di in (-1, 0, 1) for dj in (-1, 0, 1))
            a[i, j] = sum(others, first) / 9
