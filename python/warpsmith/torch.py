"""A transform as a PyTorch operator, for autograd, torch.compile, torch.export and torch.vmap.

Importing this registers torch.ops.warpsmith.transform and torch.ops.warpsmith.jacobian. Transformer.transform
comes here by itself for tensors that require a gradient, and while it is being compiled.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from warpsmith import _operators
from warpsmith._errors import InvalidInput, Unsupported
from warpsmith._transformer import Transformer

__all__ = ["transform"]


def _doubles(like: Tensor, count: int) -> list[Tensor]:
    return [like.new_empty(like.shape, dtype=torch.float64) for _ in range(count)]


def _columns(coordinates: list[Tensor]) -> list[Tensor]:
    """The kernels read one axis of any stride, and more axes only if they are contiguous."""
    return [(each if each.ndim == 1 else each.contiguous()).detach().resolve_neg() for each in coordinates]


def _new_images(coordinates: list[Tensor], job: str) -> list[Tensor]:
    return _doubles(coordinates[0], len(coordinates))


def _new_slopes(coordinates: list[Tensor], job: str) -> list[Tensor]:
    return _doubles(coordinates[0], _operators.job_of(job).size ** 2)


def _images(coordinates: list[Tensor], job: str) -> list[Tensor]:
    images = _new_images(coordinates, job)
    _operators.job_of(job).transform(_columns(coordinates), images)
    return images


def _slopes(coordinates: list[Tensor], job: str) -> list[Tensor]:
    slopes = _new_slopes(coordinates, job)
    _operators.job_of(job).jacobian(_columns(coordinates), slopes)
    return slopes


_transform = torch.library.custom_op("warpsmith::transform", _images, mutates_args=())
_jacobian = torch.library.custom_op("warpsmith::jacobian", _slopes, mutates_args=())


def _remember(ctx: Any, inputs: tuple[list[Tensor], str], output: list[Tensor]) -> None:
    coordinates, ctx.job = inputs
    ctx.save_for_backward(output[0].isinf(), *coordinates)


def _backward(ctx: Any, gradients: list[Tensor]) -> tuple[list[Tensor | None], None]:
    failed, *coordinates = ctx.saved_tensors
    size = _operators.job_of(ctx.job).size
    slopes = _jacobian(coordinates, ctx.job)
    results: list[Tensor | None] = [None] * len(coordinates)
    for column in range(size):
        total = sum(gradients[row] * slopes[row * size + column] for row in range(size))
        # A point that failed would otherwise put NaN into a loss that leaves it out.
        results[column] = torch.where(failed, 0, total).to(coordinates[column].dtype)
    return results, None


def _batched(operator: Callable[..., list[Tensor]]) -> Callable[..., Any]:
    def rule(info: Any, axes: Any, coordinates: list[Tensor], job: str) -> Any:
        leading = [
            each.expand(info.batch_size, *each.shape) if axis is None else each.movedim(axis, 0)
            for each, axis in zip(coordinates, axes[0], strict=True)
        ]
        results = operator(leading, job)
        return results, [0] * len(results)

    return rule


_transform.register_fake(_new_images)
_jacobian.register_fake(_new_slopes)
_transform.register_autograd(_backward, setup_context=_remember)
_transform.register_vmap(_batched(_transform))
_jacobian.register_vmap(_batched(_jacobian))


_outside_the_graph = torch.compiler.disable(Transformer.transform)


def transform(
    transformer: Transformer, xx: Any, yy: Any = None, zz: Any = None, tt: Any = None, **keywords: Any
) -> Any:
    """Transformer.transform for tensors and numbers, with its keywords.

    Gradients flow to x, y and z. They are first derivatives only, and are zero for a point that fails.
    `errcheck` and `inplace` break a compiled graph, and are refused with gradients.
    """
    if torch.compiler.is_compiling() and (keywords.get("errcheck") or keywords.get("inplace")):
        return _outside_the_graph(transformer, xx, yy, zz, tt, **keywords)
    given = _operators.present(xx, yy, zz, tt)
    tensors = [value for value in given if isinstance(value, Tensor)]
    if not tensors or not all(isinstance(value, Tensor | int | float) for value in given):
        raise InvalidInput("the coordinates must be tensors, or tensors and numbers")
    if any(each.is_complex() or each.dtype == torch.bool for each in tensors):
        raise InvalidInput("the coordinates must hold real numbers")
    coordinates = [
        (value if value.dtype == torch.float32 else value.double())
        if isinstance(value, Tensor)
        else tensors[0].new_full((), value, dtype=torch.float64)
        for value in given
    ]
    has_z = len(given) > 2 and (zz is not None or yy is None)
    if len(given) > 2 + has_z and coordinates[-1].requires_grad:
        raise Unsupported(f"{_operators.NO_TIME_DERIVATIVE}: use detach() on it")
    images = _transform(
        list(torch.broadcast_tensors(*coordinates)), _operators.job_text(transformer, has_z, keywords)
    )
    return torch.stack(images, dim=-1) if yy is None else tuple(images)
