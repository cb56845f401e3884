"""Takes the arrays of a warp to views whose last axes are bands, rows and columns."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from warpsmith._errors import InvalidInput, Unsupported
from warpsmith._libraries import FOREIGN, HOST, library_of


def as_array(value: Any) -> Any:
    """An array of NumPy, CuPy or PyTorch, of the value's own memory if it has any."""
    if hasattr(type(value), "__dask_graph__") and value.__dask_graph__() is not None:
        raise Unsupported("this would compute a whole Dask collection at once: use warpsmith.xarray")
    library = library_of(value)
    if library is FOREIGN:
        return FOREIGN.adopt(value)
    return np.asanyarray(value) if library is HOST else value


def new_like(source: Any, height: int, width: int, interleaved: bool) -> Any:
    """An array for a result with the source's bands, type and library, and a mask if the source has one."""
    source = as_array(source)
    shape = (height, width, *source.shape[2:]) if interleaved else (*source.shape[:-2], height, width)
    if isinstance(source, np.ndarray):
        array = np.empty(shape, source.dtype.newbyteorder("="))
        return np.ma.MaskedArray(array, True) if isinstance(source, np.ma.MaskedArray) else array
    if hasattr(source, "new_empty"):
        return source.new_empty(shape)
    library = library_of(source)
    with library.device_of(source):
        return library.xp.empty(shape, source.dtype)


def _with_bands(array: Any, interleaved: bool, name: str) -> Any:
    if array.ndim < 2 or (interleaved and array.ndim > 3):
        axes = "rows, columns and perhaps bands" if interleaved else "rows and columns as its last axes"
        raise InvalidInput(f"{name} must have {axes}, but its shape is {tuple(array.shape)}")
    xp = library_of(array).xp
    if array.dtype == (np.bool_ if isinstance(array.dtype, np.dtype) else xp.bool):
        array = array.view(xp.uint8)
    if array.ndim == 2:
        return array[None]
    return xp.moveaxis(array, 2, 0) if interleaved else array


class Image(NamedTuple):
    samples: Any
    mask: Any
    """None, or bytes in the shape of the samples that are not zero where there is no data."""
    nodata: float | None

    @classmethod
    def to_read(cls, array: Any, mask: Any, nodata: float | None, interleaved: bool) -> "Image":
        array = as_array(array)
        if isinstance(array, np.ndarray) and not array.dtype.isnative:
            array = array.astype(array.dtype.newbyteorder("="))
        samples = _with_bands(
            np.ma.getdata(array) if isinstance(array, np.ndarray) else array, interleaved, "the source"
        )
        image = cls(samples, None, None if nodata is None else float(nodata))
        if isinstance(array, np.ma.MaskedArray) and (own := np.ma.getmask(array)) is not np.ma.nomask:
            image = image.hiding(_with_bands(own, interleaved, "the mask"))
        return image if mask is None else image.hiding(_with_bands(as_array(mask), interleaved, "src_mask"))

    @classmethod
    def to_write(
        cls, given: Any, mask: Any, nodata: float | None, interleaved: bool, source: "Image"
    ) -> "Image":
        if isinstance(given, list | tuple):
            raise InvalidInput(f"the destination must be an array, not a {type(given).__name__}")
        array = as_array(given)
        if isinstance(array, np.ma.MaskedArray):
            if mask is not None:
                raise InvalidInput("a masked destination takes no dst_mask")
            if array.mask is np.ma.nomask:
                array.mask = False
            mask = array.mask
            array = array.data
        samples = _with_bands(array, interleaved, "the destination")
        if mask is not None:
            mask = _with_bands(as_array(mask), interleaved, "dst_mask")
        return cls(samples, mask, source.nodata if nodata is None else float(nodata))

    @property
    def shape(self) -> tuple[int, ...]:
        """The rows and the columns."""
        return tuple(self.samples.shape[-2:])

    def hiding(self, mask: Any) -> "Image":
        """With no data where the mask is set. One mask may serve all bands."""
        shape = tuple(self.samples.shape)
        if tuple(mask.shape) not in (shape, (1, *self.shape)):
            raise InvalidInput(f"the source's mask has the shape {tuple(mask.shape)}, but its bands {shape}")
        xp = library_of(mask).xp
        if mask.dtype != xp.uint8:
            mask = (mask != 0).view(xp.uint8)
        return self._replace(mask=xp.broadcast_to(mask, shape) if self.mask is None else self.mask | mask)

    def without_any_data(self) -> Any:
        """A mask of one band: the pixels that have no data in any of the bands."""
        xp = library_of(self.samples).xp
        missing = xp.zeros_like(self.samples, dtype=bool) if self.mask is None else self.mask != 0
        if self.nodata is not None:
            missing |= xp.isnan(self.samples) if np.isnan(self.nodata) else self.samples == self.nodata
        return missing.all(0)[None]

    def part(self, *index: Any) -> "Image":
        return Image(self.samples[index], None if self.mask is None else self.mask[index], self.nodata)

    def apart_from(self, result: "Image") -> "Image":
        """A copy, if writing the result could change this."""
        if not (isinstance(self.samples, np.ndarray) and isinstance(result.samples, np.ndarray)):
            return self
        samples, mask = (
            own.copy() if own is not None and np.may_share_memory(own, other) else own
            for own, other in ((self.samples, result.samples), (self.mask, result.mask))
        )
        return Image(samples, mask, self.nodata)

    def paired_with(self, result: "Image") -> Iterator[tuple[Any, ...]]:
        """The four arrays of each launch. There are several only where there are axes before the bands."""
        bands, own = tuple(result.samples.shape[:-2]), tuple(self.samples.shape[:-2])
        if own != bands:
            raise InvalidInput(f"the source's bands have the shape {own}, but the destination's {bands}")
        source = self.apart_from(result)
        if len(bands) == 1:
            yield source.samples, source.mask, result.samples, result.mask
            return
        for index in np.ndindex(bands[:-1]):
            yield *source.part(*index)[:2], *result.part(*index)[:2]
