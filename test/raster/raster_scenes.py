"""Pairs of grids that are hard to warp between, images for them, and PROJ's positions."""

from typing import NamedTuple

import numpy as np
import pyproj

GEOSTATIONARY = "+proj=geos +h=35786023 +lon_0=-75 +sweep=x +datum=WGS84"
SINUSOIDAL = "+proj=sinu +R=6371007.181"
METHODS = ("nearest", "bilinear", "cubic", "lanczos", "average")


class Grid(NamedTuple):
    crs: str
    transform: tuple
    shape: tuple

    @classmethod
    def over(cls, crs, bounds, shape):
        left, bottom, right, top = bounds
        return cls(crs, ((right - left) / shape[1], 0, left, 0, (bottom - top) / shape[0], top), shape)

    def zoomed(self, factor):
        """The same area, with so many times the pixels along each side."""
        a, b, c, d, e, f = self.transform
        shape = tuple(round(side * factor) for side in self.shape)
        return Grid(self.crs, (a / factor, b / factor, c, d / factor, e / factor, f), shape)


class Scene(NamedTuple):
    source: Grid
    destination: Grid

    def zoomed(self, factor):
        return Scene(self.source, self.destination.zoomed(factor))

    def moved(self, columns, rows):
        """With the source moved by so many of its pixels."""
        a, b, c, d, e, f = self.source.transform
        transform = (a, b, c + a * columns + b * rows, d, e, f + d * columns + e * rows)
        return Scene(self.source._replace(transform=transform), self.destination)

    @property
    def keywords(self):
        (src_crs, src_transform, _), (dst_crs, dst_transform, _) = self
        return {
            "src_crs": src_crs,
            "src_transform": src_transform,
            "dst_crs": dst_crs,
            "dst_transform": dst_transform,
        }

    def positions(self, offset=0.5):
        """The source's columns and rows of a point of each pixel, by PROJ."""
        rows, columns = np.indices(self.destination.shape) + offset
        a, b, c, d, e, f = self.destination.transform
        back = pyproj.Transformer.from_crs(self.source.crs, self.destination.crs, always_xy=True)
        x, y = back.transform(a * columns + b * rows + c, d * columns + e * rows + f, direction="INVERSE")
        x, y = np.where(np.isfinite(x), (x, y), np.nan)
        a, b, c, d, e, f = self.source.transform
        if pyproj.CRS(self.source.crs).is_geographic:
            west = c + a * self.source.shape[1] / 2 - 180
            x = (x - west) % 360 + west
        return (e * (x - c) - b * (y - f)) / (a * e - b * d), (a * (y - f) - d * (x - c)) / (a * e - b * d)


WORLD = Grid.over("EPSG:4326", (-180, -90, 180, 90), (360, 720))
ARCTIC = Grid.over("EPSG:3413", (-4.1e6, -4e6, 4e6, 4.1e6), (170, 170))
UTM = Grid.over("EPSG:32633", (3e5, 5.6e6, 4.1e5, 5.71e6), (220, 220))
MERCATOR = Grid.over("EPSG:3857", (1.34e6, 6.53e6, 1.53e6, 6.72e6), (230, 240))

SCENES = {
    "utm": Scene(UTM, MERCATOR),
    "polar": Scene(WORLD, ARCTIC),
    "from the disk": Scene(
        Grid.over(GEOSTATIONARY, (-5.43e6, -5.43e6, 5.43e6, 5.43e6), (240, 240)),
        Grid.over("EPSG:4326", (-170.1, -88, 20, 88.1), (250, 270)),
    ),
    "to the disk": Scene(WORLD, Grid.over(GEOSTATIONARY, (-5.5e6, -5.51e6, 5.52e6, 5.5e6), (220, 220))),
    "modis": Scene(
        Grid.over(SINUSOIDAL, (-8895604.157, 3335851.559, -7783653.638, 4447802.079), (240, 240)),
        Grid.over("EPSG:5070", (-9e5, 7e5, 1.6e6, 2e6), (200, 380)),
    ),
    "antimeridian": Scene(
        Grid.over("EPSG:32760", (7.5e5, 8.05e6, 9e5, 8.2e6), (200, 200)),
        Grid.over("EPSG:4326", (179.3, -17.7, 180.8, -16.2), (210, 210)),
    ),
    "rotated": Scene(
        Grid("EPSG:32633", (400, 210, 3e5, 190, -410, 5.67e6), (200, 200)),
        Grid("EPSG:3857", (700, -100, 1.37e6, 120, 690, 6.53e6), (230, 240)),
    ),
}

# Scenes in which neighbours stand in for the holes at a horizon.
DISK = SCENES["from the disk"].source
HORIZONS = {
    "a whole disk": SCENES["from the disk"],
    "a limb from close by": Scene(DISK, Grid.over("EPSG:4326", (-51.1, -44.2, 2.7, -40.1), (130, 1600))),
    "a world's outline": Scene(
        Grid.over("+proj=moll", (-18.1e6, -9.1e6, 18.1e6, 9.1e6), (120, 240)),
        Grid.over("EPSG:4326", (-179.9, -89.8, 179.7, 89.9), (150, 300)),
    ),
}


def image(shape, dtype="float32", nodata=None, seed=0):
    """Noise from 10 to 110. With `nodata`, it has a large hole and many small ones."""
    random = np.random.default_rng(seed)
    values = random.uniform(10, 110, shape).astype(dtype)
    if nodata is not None:
        height, width = shape[-2:]
        values[random.random(shape) < 0.02] = nodata
        values[..., height // 8 : height // 4, width // 3 : width // 2] = nodata
    return values


def photograph(grid, dtype, nodata):
    """An image that also has no data wherever a pixel's centre lies in space."""
    values = image(grid.shape, dtype, nodata)
    values[np.isnan(Scene(WORLD, grid).positions()[0])] = nodata
    return values
