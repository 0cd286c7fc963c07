"""JAX programs on which to time terrace: `bench/models --zoo` takes this file. docs/performance.md has the figures."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

Rng = np.random.Generator


class Model(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    dynamic_batch: bool = False
    artifact: bool = False


def noise(rng: Rng, *shape: int) -> np.ndarray:
    return rng.standard_normal(shape, dtype=np.float32)


def weights(rng: Rng, *shape: int) -> np.ndarray:
    """Scaled for a sum over all dimensions but the last."""
    return np.asarray(noise(rng, *shape) / np.float32(np.sqrt(np.prod(shape[:-1]))))


def rms_norm(x: Any) -> Any:
    return x * lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-6)


def convolve(x: Any, kernel: Any, stride: int = 1, groups: int = 1, dilation: int = 1) -> Any:
    space = "DHW"[5 - x.ndim :]
    layouts = (f"N{space}C", f"{space}IO", f"N{space}C")
    strides, dilations = (stride,) * len(space), (dilation,) * len(space)
    return lax.conv_general_dilated(x, kernel, strides, "SAME", None, dilations, layouts, groups)


def rotate(x: Any) -> Any:
    half = x.shape[-1] // 2
    angles = jnp.arange(x.shape[1])[:, None, None] * 1e4 ** (-jnp.arange(half) / half)
    first, second = x[..., :half], x[..., half:]
    cos, sin = jnp.cos(angles), jnp.sin(angles)
    return jnp.concatenate([first * cos - second * sin, first * sin + second * cos], -1)


def mobilenet(rng: Rng) -> Model:
    """Depthwise and pointwise convolutions, with squeeze and excitation."""
    stages = [(16, 24, 2), (24, 24, 1), (24, 40, 2), (40, 40, 1), (40, 80, 2), (80, 80, 1), (80, 112, 1)]

    def network(x: Any, stem: Any, blocks: Any) -> Any:
        x = jax.nn.hard_swish(convolve(x, stem, 2))
        for (expand, depthwise, squeeze, excite, project), (_, _, stride) in zip(blocks, stages, strict=True):
            y = jax.nn.relu6(convolve(x, expand))
            y = jax.nn.relu6(convolve(y, depthwise, stride, y.shape[-1]))
            y *= jax.nn.sigmoid(jax.nn.relu(y.mean((1, 2)) @ squeeze) @ excite)[:, None, None]
            y = convolve(y, project)
            x = x + y if x.shape == y.shape else y
        return x.mean((1, 2))

    blocks = [
        [weights(rng, *shape) for shape in ((1, 1, a, 6 * a), (3, 3, 1, 6 * a), (6 * a, a), (a, 6 * a), (1, 1, 6 * a, b))]
        for a, b, _ in stages
    ]
    return Model(network, (noise(rng, 2, 224, 224, 3), weights(rng, 3, 3, 3, 16), blocks))


def prefill(rng: Rng) -> Model:
    """A decoder block on a long prompt: rotary positions, grouped queries and a gated perceptron."""

    def block(x: Any, wq: Any, wk: Any, wv: Any, wo: Any, gate: Any, up: Any, down: Any) -> Any:
        h, length = rms_norm(x), x.shape[1]
        q, k, v = ((h @ w).reshape(1, length, -1, 64) for w in (wq, wk, wv))
        k, v = (jnp.repeat(t, 4, 2) for t in (rotate(k), v))
        scores = jnp.einsum("bqhd,bkhd->bhqk", rotate(q), k) / 8
        scores = jnp.where(jnp.tri(length, dtype=bool), scores, -jnp.inf)
        x += jnp.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(scores), v).reshape(x.shape) @ wo
        h = rms_norm(x)
        return x + (jax.nn.silu(h @ gate) * (h @ up)) @ down

    shapes = [(512, 512), (512, 128), (512, 128), (512, 512), (512, 1376), (512, 1376), (1376, 512)]
    return Model(block, (noise(rng, 1, 1024, 512), *(weights(rng, *shape) for shape in shapes)))


def decode(rng: Rng) -> Model:
    """Sampling token by token: products with one row, a cache that is updated in place, and top-k."""

    def generate(table: Any, wqkv: Any, up: Any, down: Any, key: Any) -> Any:
        def step(state: Any, position: Any) -> Any:
            token, keys, values = state
            x = table[token] * 20
            q, k, v = (rms_norm(x) @ wqkv).reshape(3, 8, 48)
            keys, values = keys.at[:, position].set(k), values.at[:, position].set(v)
            scores = jnp.where(jnp.arange(512) <= position, jnp.einsum("hd,htd->ht", q, keys) / 7, -1e9)
            x += jnp.einsum("ht,htd->hd", jax.nn.softmax(scores), values).reshape(-1)
            x += jax.nn.gelu(rms_norm(x) @ up) @ down
            logits, tokens = lax.top_k(table @ rms_norm(x), 8)
            return (tokens[jax.random.randint(jax.random.fold_in(key, position), (), 1, 3)], keys, values), logits

        cache = jnp.zeros((8, 512, 48))
        return lax.scan(step, (jnp.int32(1), cache, cache), jnp.arange(24))[1]

    layers = [weights(rng, *shape) for shape in ((4096, 384), (384, 1152), (384, 1536), (1536, 384))]
    return Model(generate, (*layers, np.array([0, 7], np.uint32)))


def conv_training(rng: Rng) -> Model:
    """The gradients of convolutions in NCHW, of batch normalization and of pooling, with dropout."""

    def loss(layers: Any, x: Any, key: Any) -> Any:
        for kernel, stride in zip(layers, (1, 1, 2), strict=True):
            x = lax.conv(x, kernel, (stride, stride), "SAME")
            x = jnp.tanh((x - x.mean((0, 2, 3), keepdims=True)) * lax.rsqrt(x.var((0, 2, 3), keepdims=True) + 1e-5))
            if stride == 1:
                x = lax.reduce_window(x, 0.0, lax.add, (1, 1, 2, 2), (1, 1, 2, 2), "VALID") / 4
        return (jnp.where(jax.random.bernoulli(key, 0.8, x.shape), x - 1, 0) ** 2).mean()

    layers = [noise(rng, *shape, 3, 3) / 10 for shape in ((32, 3), (64, 32), (128, 64))]
    return Model(jax.grad(loss), (layers, noise(rng, 32, 3, 32, 32), np.array([0, 1], np.uint32)))


def volumes(rng: Rng) -> Model:
    """Convolutions in 3-D, transposed, grouped, and dilated in 1-D, with concatenation and group normalization."""

    def network(x: Any, first: Any, down: Any, up: Any, last: Any, taps: Any) -> Any:
        near = jax.nn.relu(convolve(x, first))
        far = convolve(near, down, 2)
        far = rms_norm(far.reshape(*far.shape[:-1], 4, -1)).reshape(far.shape)
        far = lax.conv_transpose(far, up, (2, 2, 2), "SAME", dimension_numbers=("NDHWC", "DHWIO", "NDHWC"))
        signal = convolve(jnp.concatenate([near, far], -1), last, groups=2).reshape(4, -1, 32)
        for dilation, kernel in zip((1, 4, 16), taps, strict=True):
            value, gate = jnp.split(convolve(signal, kernel, dilation=dilation), 2, -1)
            signal += jnp.tanh(value) * jax.nn.sigmoid(gate)
        return signal

    cubes = [weights(rng, *shape) for shape in ((3, 3, 3, 4, 16), (3, 3, 3, 16, 32), (4, 4, 4, 32, 16), (3, 3, 3, 16, 32))]
    return Model(network, (noise(rng, 1, 24, 32, 32, 4), *cubes, [weights(rng, 3, 32, 64) for _ in range(3)]))


def recommender(rng: Rng) -> Model:
    """A training step on embeddings: gathers, scatters and many tiny products."""

    def loss(parameters: Any, ids: Any, clicks: Any) -> Any:
        table, hidden, last = parameters
        fields = table[ids].sum(2)
        pairs = jnp.einsum("bid,bjd->bij", fields, fields).reshape(len(ids), -1)
        logits = jnp.tanh(jnp.concatenate([pairs, fields.mean(1)], -1) @ hidden) @ last
        return (jax.nn.softplus(logits) - clicks * logits).mean()

    def step(parameters: Any, ids: Any, clicks: Any) -> Any:
        return jax.tree.map(lambda w, slope: w - 50 * slope, parameters, jax.grad(loss)(parameters, ids, clicks))

    parameters = [noise(rng, 50_000, 32) / 8, weights(rng, 13 * 13 + 32, 250), noise(rng, 250) / 16]
    return Model(step, (parameters, rng.integers(0, 50_000, (2048, 13, 3), dtype=np.int32), noise(rng, 2048)))


def rankings(rng: Rng) -> Model:
    """Sorting, top-k, cumulative sums, an arg-min and a histogram."""

    def rank(scores: Any, series: Any) -> Any:
        ordered, nearest = jnp.sort(scores), scores.argmin(1)
        counts = jnp.bincount((scores.ravel() * 8 + 64).astype(jnp.int32), length=128)
        best = lax.top_k(scores, 10)[1]
        return jnp.cumsum(jax.nn.softmax(ordered), 1), nearest, best, counts, jnp.argsort(series), jnp.cumsum(series**2)

    return Model(rank, (noise(rng, 128, 3000), noise(rng, 100_000)))


def diffusion(rng: Rng) -> Model:
    """A stencil in a loop, with random forcing, and a transpose."""

    def simulate(field: Any, key: Any) -> Any:
        forcing = jax.random.normal(key, field.shape)

        def step(_: Any, u: Any) -> Any:
            edged = jnp.pad(u, 1)
            around = edged[:-2, 1:-1] + edged[2:, 1:-1] + edged[1:-1, :-2] + edged[1:-1, 2:]
            return u + 0.1 * (around - 4 * u) + 0.01 * (forcing + jnp.roll(u, 3, 0) - u**3)

        field = lax.fori_loop(0, 20, step, field)
        return field.T, field.var(0)

    return Model(simulate, (noise(rng, 700, 900), np.array([3, 4], np.uint32)))


def encoder_dynamic(rng: Rng) -> Model:
    """A vision transformer's patches and block, for a batch of any size."""

    def encode(images: Any, embed: Any, wqkv: Any, wo: Any, up: Any, down: Any) -> Any:
        batch = images.shape[0]
        x = images.reshape(batch, 14, 8, 14, 8, 3).transpose(0, 1, 3, 2, 4, 5).reshape(batch, 196, -1) @ embed
        q, k, v = (jax.nn.standardize(x) @ wqkv).reshape(batch, 196, 3, 6, 32).transpose(2, 0, 3, 1, 4)
        x += (jax.nn.softmax(q @ k.mT / 6) @ v).transpose(0, 2, 1, 3).reshape(x.shape) @ wo
        return (x + jax.nn.gelu(jax.nn.standardize(x) @ up, approximate=False) @ down).mean(1)

    layers = [weights(rng, *shape) for shape in ((192, 192), (192, 576), (192, 192), (192, 768), (768, 192))]
    return Model(encode, (noise(rng, 8, 112, 112, 3), *layers), dynamic_batch=True)


def narrow_types(rng: Rng) -> Model:
    """Products of bytes and of bf16, in sizes that divide by nothing."""

    def multiply(a: Any, b: Any, x: Any, y: Any) -> Any:
        halves = jnp.matmul(x.astype(jnp.bfloat16), y.astype(jnp.bfloat16).T, preferred_element_type=jnp.float32)
        return lax.dot(a, b, preferred_element_type=jnp.int32), halves

    integers = [rng.integers(-128, 128, shape, dtype=np.int8) for shape in ((509, 1021), (1021, 499))]
    return Model(multiply, (*integers, noise(rng, 503, 1019), noise(rng, 521, 1019)))


def recurrent_training(rng: Rng) -> Model:
    """Back-propagation through a gated recurrent unit."""

    def loss(parameters: Any, xs: Any) -> Any:
        def cell(h: Any, x: Any) -> Any:
            (xr, xz, xn), (hr, hz, hn) = (jnp.split(t, 3, -1) for t in (x @ parameters[0], h @ parameters[1]))
            keep = jax.nn.sigmoid(xz + hz)
            h = keep * h + (1 - keep) * jnp.tanh(xn + jax.nn.sigmoid(xr + hr) * hn)
            return h, h

        return (lax.scan(cell, jnp.zeros((24, 200)), xs)[1] ** 2).mean()

    return Model(jax.grad(loss), ([weights(rng, 80, 600), weights(rng, 200, 600)], noise(rng, 60, 24, 80)))


MODELS = {
    model.__name__: model
    for model in (
        mobilenet,
        prefill,
        decode,
        conv_training,
        volumes,
        recommender,
        rankings,
        diffusion,
        encoder_dynamic,
        narrow_types,
        recurrent_training,
    )
}
