"""Draws the picture of the page on rasters: Natural Earth's relief, which Cartopy carries, in three CRSs.

Usage: rasters_picture.py OUTPUT.jpg. It needs Cartopy and Matplotlib.
"""

import importlib
import sys

import numpy as np

from warpsmith import raster

HEIGHT, GAP = 300, 20
# A CRS, half its width and half its height.
VIEWS = [
    ("+proj=igh", 2.01e7, 8.7e6),
    ("EPSG:3413", 4e6, 4e6),
    ("+proj=geos +h=35786023 +lon_0=140.7 +datum=WGS84", 5.5e6, 5.5e6),
]

if __name__ == "__main__":
    pyplot, cartopy = map(importlib.import_module, ("matplotlib.pyplot", "cartopy"))
    world = pyplot.imread(
        f"{cartopy.config['repo_data_dir']}/raster/natural_earth/50-natural-earth-1-downsampled.png"
    )
    degrees = 360 / world.shape[1]
    panels = []
    for crs, right, top in VIEWS:
        pixel = 2 * top / HEIGHT
        panel = np.ones((HEIGHT, round(2 * right / pixel), world.shape[2]), world.dtype)
        raster.reproject(
            world,
            panel,
            src_transform=(degrees, 0, -180, 0, -degrees, 90),
            src_crs="EPSG:4326",
            dst_transform=(pixel, 0, -right, 0, -pixel, top),
            dst_crs=crs,
            resampling="cubic",
            interleaved=True,
            init_dest_nodata=False,
        )
        panels += [panel, np.ones_like(panel[:, :GAP])]
    pyplot.imsave(sys.argv[1], np.hstack(panels[:-1]).clip(0, 1), pil_kwargs={"quality": 85})
