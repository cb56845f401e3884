"""What cartopy, GeoPandas, odc-geo and pyresample compute, through whichever classes pyproj holds."""

import os
import pickle
from pathlib import Path

import cartopy
import cartopy.crs as ccrs
import cartopy.geodesic
import geopandas
import numpy as np
import odc.geo.geobox
import odc.geo.geom
import pyogrio
import pyresample
import shapely
import xarray as xr
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

COUNTRIES = Path(pyogrio.__file__).parent / "tests/fixtures/naturalearth_lowres/naturalearth_lowres.shp"
ARGUMENTS = {"UTM": (31,), "Projection": None}


def projections():
    for name, kind in vars(ccrs).items():
        is_public = isinstance(kind, type) and issubclass(kind, ccrs.Projection) and not name.startswith("_")
        if is_public and (arguments := ARGUMENTS.get(name, ())) is not None:
            yield name, kind(*arguments)


def provide_coastlines(folder, countries):
    """The outlines of pyogrio's sample of Natural Earth, where cartopy looks before it would download."""
    land = shapely.get_parts(countries.make_valid().union_all())
    path = folder / "shapefiles/natural_earth/physical/ne_110m_coastline.shp"
    path.parent.mkdir(parents=True)
    # Where the land is cut at the antimeridian and the pole, there is no coast.
    coasts = shapely.clip_by_rect(shapely.boundary(land), -179.9, -89, 179.9, 89)
    geopandas.GeoSeries(coasts, crs=4326).to_file(path)
    cartopy.config["pre_existing_data_dir"] = folder
    return coasts


def of_cartopy(folder, countries):
    coasts = provide_coastlines(folder, countries)
    for name, projection in projections():
        if not os.environ.get("WARPSMITH_THOROUGH"):
            # Some projections follow lines to within a metre, which takes millions of points.
            projection.threshold = max(projection.threshold, np.ptp(projection.x_limits) / 1000)
        canvas = FigureCanvasAgg(Figure((3, 3), dpi=60))
        axes = canvas.figure.add_axes((0, 0, 1, 1), projection=projection)
        axes.set_global()
        axes.set_axis_off()
        axes.coastlines("110m")
        canvas.draw()
        yield f"ink {name}", (np.asarray(canvas.buffer_rgba())[..., 0] < 128).sum()
        lines = [projection.project_geometry(coast, ccrs.PlateCarree()) for coast in coasts]
        width = np.ptp(projection.x_limits)
        yield f"coastlines {name}", shapely.transform(lines, lambda points, width=width: points / width)
    lon, lat = np.meshgrid(np.linspace(-175, 175, 9), np.linspace(-85, 85, 7))
    flat, globe = ccrs.PlateCarree(), ccrs.Orthographic(10, 50)
    yield "cartopy points", globe.transform_points(flat, lon, lat)
    yield "cartopy hidden point", globe.transform_point(-170, -50, flat)
    yield "cartopy vectors", ccrs.RotatedPole(177, 37).transform_vectors(flat, lon, lat, lon, lat)
    yield "cartopy circle", cartopy.geodesic.Geodesic().circle(2, 49, 1e6, 12)
    flight = ccrs.Robinson().project_geometry(shapely.LineString([(2, 49), (-74, 41)]), ccrs.Geodetic())
    yield "cartopy great circle", shapely.get_coordinates(flight)


def of_geopandas(countries):
    europe = countries[countries.name.isin(["Germany", "Italy", "Poland"])]
    for crs in (3035, 4230, "ESRI:54009"):
        yield f"geopandas {crs}", europe.to_crs(crs).get_coordinates().to_numpy()
    high = geopandas.GeoSeries(
        [shapely.Point(2, 49, 35), shapely.Point(2, 100), shapely.Point(), None], crs=4326
    )
    yield "geopandas heights", shapely.get_coordinates(high.to_crs(4978), include_z=True)
    yield "geopandas zone", europe.to_crs(3857).estimate_utm_crs().to_epsg()


def of_odc_geo():
    box = odc.geo.geom.box(1, 48, 5, 50, "EPSG:4326")
    yield "odc-geo polygon", box.to_crs("utm", resolution=0.5).exterior.points
    yield "odc-geo box", tuple(box.boundingbox.to_crs("EPSG:3857"))
    grid = odc.geo.geobox.GeoBox.from_bbox(box.boundingbox, resolution=0.01).to_crs("EPSG:3035")
    yield "odc-geo grid", (*grid.shape, *grid.transform, *grid.geographic_extent.boundingbox)


def of_pyresample():
    disc = {"proj": "geos", "h": 35785831, "a": 6378169, "b": 6356583.8}
    seen = pyresample.create_area_def(
        "disc", disc, shape=(60, 60), area_extent=(-5.5e6, -5.5e6, 5.5e6, 5.5e6)
    )
    europe = pyresample.create_area_def("europe", 3035, shape=(20, 30), area_extent=(2e6, 2e6, 6e6, 5e6))
    yield "pyresample positions", seen.get_lonlats()
    yield "pyresample lazy positions", europe.get_lonlats(chunks=10)
    yield "pyresample pixel", europe.get_array_coordinates_from_lonlat(2.0, 49.0)
    image = np.arange(3600.0).reshape(60, 60)
    yield "pyresample nearest", pyresample.kd_tree.resample_nearest(seen, image, europe, 5e5)
    yield "pyresample slices", [(one.start, one.stop) for one in seen.get_area_slices(europe)]
    lons, lats = (xr.DataArray(one, dims=("y", "x")) for one in europe.get_lonlats())
    best = pyresample.SwathDefinition(lons, lats).compute_optimal_bb_area({"proj": "omerc", "ellps": "WGS84"})
    yield "pyresample swath", (*best.shape, *best.area_extent)


def save(folder):
    countries = geopandas.read_file(COUNTRIES)
    results = [*of_cartopy(folder, countries), *of_geopandas(countries), *of_odc_geo(), *of_pyresample()]
    (folder / "results").write_bytes(pickle.dumps({name: np.asarray(found) for name, found in results}))
