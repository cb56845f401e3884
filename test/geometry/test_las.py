"""LAS and LAZ through the installed command, against pyproj on the scaled coordinates."""

import os
import struct

import laspy
import numpy as np
import pyproj
import pytest
from laspy.vlrs.vlrlist import VLRList

from warpsmith import InvalidInput, Unsupported

US_FOOT = 1200 / 3937


def cloud(
    crs=32631,
    version="1.4",
    point_format=6,
    corner=(426000, 5427000, 30),
    size=2000,
    count=40_000,
    scale=0.01,
):
    """`crs` may be GeoTIFF keys."""
    random = np.random.default_rng(6)
    header = laspy.LasHeader(version=version, point_format=point_format)
    header.scales, header.offsets = np.full(3, scale), np.array(corner, float)
    header.add_extra_dim(laspy.ExtraBytesParams("amplitude", "f4", description="dB"))
    if isinstance(crs, dict):
        entries = [(1, 1, 0, len(crs)), *((key, 0, 1, value) for key, value in crs.items())]
        header.vlrs.append(
            laspy.VLR("LASF_Projection", 34735, "", b"".join(struct.pack("<4H", *entry) for entry in entries))
        )
    elif crs:
        header.add_crs(pyproj.CRS(crs))
    data = laspy.LasData(header)
    data.x, data.y, data.z = (random.uniform(0, (size, size, 100), (count, 3)) + corner).T
    data.intensity, data.return_number = random.integers(0, 60_000, count), random.integers(1, 5, count)
    data.amplitude = random.random(count)
    return data


def save(data, path):
    data.write(path)
    return path


def check(before, after, source, target, rows=slice(None)):
    """Each point is the nearest that its scale allows, and nothing else differs."""
    wanted = pyproj.Transformer.from_crs(source, target, always_xy=True).transform(*before.xyz[rows].T)
    assert (np.abs(after.xyz - np.transpose(wanted)) <= after.header.scales * 0.501).all()
    for name in set(before.points.array.dtype.names) - set("XYZ"):
        np.testing.assert_array_equal(after.points.array[name], before.points.array[name][rows])
    np.testing.assert_array_equal(
        [after.header.mins, after.header.maxs], [after.xyz.min(0), after.xyz.max(0)]
    )
    assert (
        after.header.number_of_points_by_return[:4].tolist() == np.bincount(after.return_number)[1:].tolist()
    )


@pytest.mark.parametrize(
    ("version", "point_format", "suffixes"), [("1.2", 3, "sz"), ("1.4", 1, "ss"), ("1.4", 8, "zs")]
)
@pytest.mark.parametrize(("target", "scale"), [(2154, 1e-3), (4326, 1e-8)])
def test_no_precision_is_lost(tmp_path, transform, version, point_format, suffixes, target, scale):
    before = cloud(32631, version, point_format)
    output, messages = transform(
        save(before, tmp_path / f"in.la{suffixes[0]}"), "--to", target, name=f"out.la{suffixes[1]}"
    )
    after = laspy.read(output)
    check(before, after, 32631, target)
    assert (messages, after.header.parse_crs().to_epsg(), after.header.version) == ("", target, version)
    assert (after.header.scales.tolist(), after.header.are_points_compressed) == (
        [scale, scale, 0.01],
        suffixes[1] == "z",
    )
    back = pyproj.Transformer.from_crs(target, 32631, always_xy=True).transform(*after.xyz.T)
    integers = np.rint((np.transpose(back) - before.header.offsets) / before.header.scales)
    np.testing.assert_array_equal(integers.T, [before.X, before.Y, before.Z])


def test_the_header_and_its_records_survive(tmp_path, transform):
    before = cloud(count=100)
    before.header.system_identifier, before.header.file_source_id = "scanner", 17
    before.vlrs.extend([laspy.VLR("owner", 1, "note", b"\0\xff"), laspy.VLR("liblas", 2112, "", b"stale")])
    wkt = before.vlrs.extract("WktCoordinateSystemVlr")
    before.evlrs = VLRList(
        [laspy.VLR("owner", 2, "long", bytes(70_000)), *wkt, laspy.VLR("LAStools", 30, "", b"index")]
    )
    source = save(before, tmp_path / "in.laz")
    output, messages = transform(source, "--to", 2154)
    before, after = laspy.read(source), laspy.read(output)
    check(before, after, 32631, 2154)

    def records(data):
        return [(one.user_id, one.record_id, one.record_data_bytes()) for one in (*data.vlrs, *data.evlrs)]

    assert [one for one in records(after) if one[1] != 2112] == [
        one for one in records(before) if one[1] not in (2112, 30)
    ]
    assert [one[1] for one in records(after)].count(2112) == 1
    assert "spatial index" in messages
    assert output.read_bytes()[:94] == source.read_bytes()[:94]


@pytest.mark.parametrize(
    "source",
    [
        "EPSG:2263+6360",
        {1024: 1, 3072: 2263, 4096: 6360},
        {3072: 32118, 3076: 9003, 4096: 5703, 4099: 9003},
        {3072: 2263, 4096: 5103, 4099: 9003},
    ],
)
def test_heights_in_feet(tmp_path, transform, source):
    before = cloud(
        source, *(("1.2", 1) if isinstance(source, dict) else ()), corner=(990000, 200000, 30), count=100
    )
    path = save(before, tmp_path / "in.las")
    after = laspy.read(transform(path, "--to", "EPSG:26918+5703")[0])
    check(before, after, "EPSG:2263+6360", "EPSG:26918+5703")
    np.testing.assert_allclose(after.z, before.z * US_FOOT, rtol=0, atol=0.00051)

    # A target without heights leaves them alone, and the header goes on saying what they are.
    flat, messages = transform(path, "--to", "EPSG:26918", name="flat.las")
    np.testing.assert_array_equal(laspy.read(flat).z, before.z)
    if isinstance(source, dict):
        # PDAL overlooks the key of the unit, so the code must say it.
        assert {key.id: key.value_offset for key in laspy.read(flat).vlrs[-1].geo_keys}[4096] == 6360
    again = laspy.read(transform(flat, "--to", "EPSG:26918+5703")[0])
    assert (messages, again.Z.tolist()) == ("", after.Z.tolist())


def test_heights_of_an_unknown_kind_give_a_warning(tmp_path, transform):
    source = save(cloud(2263, corner=(990000, 200000, 30), count=9), tmp_path / "in.las")
    assert "neither their unit nor their datum" in transform(source, "--to", 26918)[1]


def test_geocentric_and_back(tmp_path, transform):
    before = cloud(count=1000)
    centred, _ = transform(save(before, tmp_path / "in.las"), "--to", 4978, name="centred.las")
    check(before, laspy.read(centred), pyproj.CRS(32631).to_3d(), 4978)
    np.testing.assert_allclose(
        laspy.read(transform(centred, "--to", 32631)[0]).xyz, before.xyz, rtol=0, atol=0.002
    )


def test_a_crs_without_a_code_needs_version_1_4(tmp_path, transform):
    target, before = "+proj=tmerc +lon_0=2 +datum=WGS84", cloud(32631, "1.2", 0, count=100)
    output, messages = transform(save(before, tmp_path / "in.las"), "--to", target)
    after = laspy.read(output)
    check(before, after, 32631, target)
    assert (after.header.version, after.header.parse_crs().equals(target), "LAS 1.4" in messages) == (
        "1.4",
        True,
        True,
    )


@pytest.mark.parametrize("crs", [None, {1024: 1, 2048: 4326, 3072: 32767, 3075: 1}])
def test_a_header_without_a_code_needs_the_source(tmp_path, transform, crs):
    before = cloud(crs, "1.2", 0, count=100)
    with pytest.raises(InvalidInput, match="give it with --from"):
        transform(save(before, tmp_path / "in.las"), "--to", 2154)
    check(before, laspy.read(transform(tmp_path / "in.las", "--from", 32631, "--to", 2154)[0]), 32631, 2154)


@pytest.mark.parametrize(
    "box", [[0] * 6, [426001, 426000, 5427001, 5427000, 31, 30], [1e300, -1e300] * 3, [np.nan] * 6]
)
def test_a_wrong_box_in_the_header_does_no_harm(tmp_path, transform, box):
    before = cloud()
    with save(before, tmp_path / "in.las").open("r+b") as file:
        file.seek(179)
        file.write(struct.pack("<6d", *box))
    check(before, laspy.read(transform(tmp_path / "in.las", "--to", 4326)[0]), 32631, 4326)


def test_what_does_not_fit_is_refused_unless_a_scale_is_given(tmp_path, transform):
    before = cloud(size=2.1e5, scale=1e-4, count=100)
    source = save(before, tmp_path / "in.las")
    with pytest.raises(
        InvalidInput, match=r"32 bits cannot hold at the resolution of the input; with --scale, 1e-09"
    ):
        transform(source, "--to", 4326)
    check(before, laspy.read(transform(source, "--to", 4326, "--scale", 1e-9)[0]), 32631, 4326)


def test_failed_points_stop_the_run_or_are_left_out(tmp_path, transform):
    before = cloud(4326, corner=(2, 49, 0), size=0.1, scale=1e-7)
    before.y[35_000] = 95
    source = save(before, tmp_path / "in.las")
    with pytest.raises(
        InvalidInput, match="1 of 40000 points could not be transformed; the first is point 35000"
    ):
        transform(source, "--to", 32631)
    assert os.listdir(tmp_path) == ["in.las"]
    output, messages = transform(source, "--to", 32631, "--drop-failed")
    check(before, laspy.read(output), 4326, 32631, np.arange(40_000) != 35_000)
    assert "left out" in messages


@pytest.mark.parametrize(("suffix", "kept"), [(".las", -34), (".las", -1), (".laz", -999), (".las", 100)])
def test_a_truncated_file_is_refused(tmp_path, transform, suffix, kept):
    source = save(cloud(count=999), tmp_path / f"in{suffix}")
    source.write_bytes(source.read_bytes()[:kept])
    with pytest.raises(InvalidInput, match="truncated"):
        transform(source, "--to", 2154)
    assert os.listdir(tmp_path) == [source.name]


def test_points_that_the_header_does_not_count_are_not_passed_over(tmp_path, transform):
    with save(cloud(32631, "1.2", 0, count=9), tmp_path / "in.las").open("r+b") as file:
        file.seek(107)
        file.write(bytes(4))
    with pytest.raises(InvalidInput, match="holds 9 points, but its header names 0"):
        transform(tmp_path / "in.las", "--to", 2154)


def test_no_points_and_waveforms(tmp_path, transform):
    after = laspy.read(transform(save(cloud(count=0), tmp_path / "in.las"), "--to", 2154)[0])
    assert (len(after), after.header.parse_crs().to_epsg()) == (0, 2154)
    with pytest.raises(Unsupported, match="waveforms"):
        transform(save(cloud(point_format=9, count=9), tmp_path / "in.las"), "--to", 2154)


def test_the_installed_command(tmp_path, command, cli):
    before = cloud(count=100)
    source = save(before, tmp_path / "TILE.LAZ")
    assert "pip install 'warpsmith[las]'" in cli("transform", "--to", 2154, source, status=2).stderr
    command("transform", "--to", 2154, source, "-o", source)
    check(before, laspy.read(source), 32631, 2154)


@pytest.mark.filterwarnings("ignore:.*ballpark")
@pytest.mark.parametrize("ellipsoid", ["intl", "GRS80", "WGS84"])
def test_a_crs_without_a_datum_is_not_given_one(tmp_path, transform, ellipsoid):
    target = f"+proj=utm +zone=31 +ellps={ellipsoid}"
    output, _ = transform(save(cloud(32631, "1.2", 0, count=9), tmp_path / "in.las"), "--to", target)
    assert laspy.read(output).header.parse_crs().datum.name.startswith("Unknown")


@pytest.mark.parametrize(("target", "code"), [("ESRI:102100", 3857), ("OGC:CRS84", 4326), (4979, 4979)])
def test_a_crs_by_another_name_has_its_code(tmp_path, transform, target, code):
    output, _ = transform(save(cloud(32631, "1.2", 0, count=9), tmp_path / "in.las"), "--to", target)
    header = laspy.read(output).header
    assert (header.version, header.parse_crs().to_epsg(100)) == ("1.2", code)


def test_heights_on_one_ellipsoid_are_not_said_to_be_on_another(tmp_path, transform):
    before = cloud(4978, corner=(3903000, 341000, 5016000), count=9)
    output, messages = transform(save(before, tmp_path / "in.las"), "--to", 28992)
    after = laspy.read(output)
    check(before, after, 4978, 28992)
    assert len(after.header.parse_crs().axis_info) == 2
    assert "above the source's ellipsoid" in messages


def test_what_laspy_would_rewrite_is_kept(tmp_path, transform):
    before = cloud(32631, "1.4", 1, count=9)
    names = struct.pack("B15sB15s", 2, b"Bare-earth", 3, b"Low_veg <1.5m")
    before.vlrs.append(laspy.VLR("LASF_Spec", 0, "classes", names))
    source = save(before, tmp_path / "in.las")
    raw = bytearray(source.read_bytes())
    raw[90:94] = bytes(4)
    raw[107:131] = struct.pack("<6I", 9, *np.bincount(before.return_number, minlength=6)[1:])
    source.write_bytes(raw)
    written = transform(source, "--to", 2154)[0].read_bytes()
    assert names in written
    assert (written[90:94], written[107:131]) == (raw[90:94], raw[107:131])
