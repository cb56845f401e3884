"""A transform as a JAX operation, for jit, vmap, grad and the rest. It works on XLA's own buffers and stream.

Transformer.transform comes here by itself while JAX traces it.
"""

from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.custom_derivatives import SymbolicZero
from jax.experimental.buffer_callback import buffer_callback

from warpsmith import _operators
from warpsmith._errors import Unsupported
from warpsmith._libraries import Jax
from warpsmith._transformer import Transformer

__all__ = ["transform"]


def _on_host(run: Callable[..., None], context: Any, outputs: Sequence[Any], *inputs: Any) -> None:
    run([np.asarray(each) for each in inputs], [np.asarray(each) for each in outputs])


def _on_gpu(run: Callable[..., None], context: Any, outputs: Sequence[Any], *inputs: Any) -> None:
    def borrowed(buffers: Sequence[Any]) -> list[Any]:
        # Warpsmith takes JAX's own types for immutable, so it is shown the memory alone.
        return [SimpleNamespace(__cuda_array_interface__=each.__cuda_array_interface__) for each in buffers]

    run(borrowed(inputs), borrowed(outputs), context.stream)


def _call(run: Callable[..., None], count: int, coordinates: Sequence[jax.Array]) -> Any:
    results = (jax.ShapeDtypeStruct(coordinates[0].shape, jnp.float64),) * count
    if coordinates[0].size == 0:
        return tuple(jnp.zeros_like(each) for each in results)
    cpu, cuda = (
        buffer_callback(partial(callback, run), results, vmap_method="broadcast_all")
        for callback in (_on_host, _on_gpu)
    )
    return jax.lax.platform_dependent(*coordinates, cpu=cpu, cuda=cuda)


# So that calls from outside jit do not each compile their callback.
_compiled_call = jax.jit(_call, static_argnums=(0, 1))


def _images(job: _operators.Job, *coordinates: jax.Array) -> Any:
    return _compiled_call(job.transform, len(coordinates), coordinates)


def _push_forward(job: _operators.Job, coordinates: Sequence[Any], tangents: Sequence[Any]) -> Any:
    size = job.size
    moving = [axis for axis, tangent in enumerate(tangents) if not isinstance(tangent, SymbolicZero)]
    if size in moving:
        raise Unsupported(f"{_operators.NO_TIME_DERIVATIVE}: use stop_gradient on it")
    images = _images(job, *coordinates)
    slopes = _compiled_call(job.jacobian, size**2, coordinates)
    # A point that failed would otherwise put NaN into a loss that leaves it out.
    slopes = [jnp.where(jnp.isinf(images[0]), 0, slope) for slope in slopes]
    changes = [jnp.zeros_like(image) for image in images]
    for row in range(size):
        for column in moving:
            changes[row] += slopes[row * size + column] * tangents[column]
    return images, tuple(changes)


_transform = jax.custom_jvp(_images, nondiff_argnums=(0,))
_transform.defjvp(_push_forward, symbolic_zeros=True)


def transform(
    transformer: Transformer, xx: Any, yy: Any = None, zz: Any = None, tt: Any = None, **keywords: Any
) -> Any:
    """Transformer.transform for JAX's arrays, with its keywords apart from `errcheck` and `inplace`.

    Derivatives are with respect to x, y and z. They are first derivatives only, and are zero for a point that
    fails.
    """
    given = _operators.present(jnp.asarray(xx), yy, zz, tt)
    coordinates = [Jax(jnp).real(jnp.asarray(value), "a coordinate").astype(jnp.float64) for value in given]
    has_z = len(given) > 2 and (zz is not None or yy is None)
    job = _operators.job_of(_operators.job_text(transformer, has_z, keywords))
    images = _transform(job, *jnp.broadcast_arrays(*coordinates))
    return jnp.stack(images, axis=-1) if yy is None else images
