"""The tables that `warpsmith transform` reads. The job halves x and doubles y, so whole outputs can be
written down."""

import pytest

SCALE = ("transform", "--pipeline", "+proj=affine +s11=0.5 +s22=2")
UTM = ("transform", "--from", "EPSG:4326", "--to", "EPSG:32631")

TABLES = {
    "blanks": ("  3   4  \n5\t6 label # 1 2", "  1.5   8  \n2.5\t12 label # 1 2"),
    "cs2cs output": ("3\t4 100.00\n*\t* 0\n", "1.5\t8 100.00\n*\t* 0\n"),
    "z on some rows": ("3 4\n3 4 5.0 2020.50\n", "1.5 8\n1.5 8 5.0 2020.50\n"),
    "label first": ("Paris 3 4\n", "Paris 1.5 8\n"),
    "label with commas": ("3 4 a,1,2\n", "1.5 8 a,1,2\n"),
    "commas": ("3, 4\n", "1.5, 8\n"),
    "tabs": ("n\tY\tX\nNew York\t4\t3\n", "n\tY\tX\nNew York\t8\t1.5\n"),
    "pipes": ("x|y\n3|4\n", "x|y\n1.5|8\n"),
    "names": ("id,Latitude (°),LONGITUDE (°)\n007,4,3\n", "id,Latitude (°),LONGITUDE (°)\n007,8,1.5\n"),
    "names with words": ("stop_lat,stop_lon\n4,3\n", "stop_lat,stop_lon\n8,1.5\n"),
    "plain names first": ("v_x,v_y,northing,easting\n1,1,4,3\n", "v_x,v_y,northing,easting\n1,1,8,1.5\n"),
    "commented header": ("# lat lon\n4 3\n", "# lat lon\n8 1.5\n"),
    "comment about the columns": ("# x and y follow\n3 4\n", "# x and y follow\n1.5 8\n"),
    "comment with as many words": ("# x and y\n3.5 4 5\n", "# x and y\n1.75 8 5\n"),
    "quotes": ('n,x,y\n"a, ""b""\n1,2,3","3",4\n', 'n,x,y\n"a, ""b""\n1,2,3","1.5",8\n'),
    "inch mark": ('n,x,y\n5" pipe,3,4\nb,3,4\n', 'n,x,y\n5" pipe,1.5,8\nb,1.5,8\n'),
    "comments": ("# it's \"a\nx,y\n#1,2\n3,4 # b\n", "# it's \"a\nx,y\n#1,2\n1.5,8 # b\n"),
    "hash in a label": ("id,x,y\n#1,3,4\n# b,3,4\n", "id,x,y\n#1,1.5,8\n# b,3,4\n"),
    "crlf": ("x,y\r\n3,4\r\n", "x,y\r\n1.5,8\r\n"),
    "cr": ("x,y\r3,4\r", "x,y\r1.5,8\r"),
    "empty rows": ("\nn,x,y\n\n,,\na,3,4\n \n", "\nn,x,y\n\n,,\na,1.5,8\n \n"),
    "title": ("Survey 2024, x and y\n\nn,x,y\na,3,4\n", "Survey 2024, x and y\n\nn,x,y\na,1.5,8\n"),
    "joined files": ("x,y\n3,4\nx,y\n5,6\n", "x,y\n1.5,8\nx,y\n2.5,12\n"),
    "decimal commas": ("n;x;y\na,b;3,5;4\n", "n;x;y\na,b;1,75;8\n"),
    "decimal commas and blanks": ("3,5 4,25\n", "1,75 8,5\n"),
    "quoted decimal commas": ('x,y\n"3,5",4\n3,4\n', 'x,y\n"1,75",8\n"1,5",8\n'),
    "grouped": ('x,y\n"1,000.5","2,000,000"\n', 'x,y\n"500.25","4000000"\n'),
    "grouped with points": ("x;y\n1.000,5;2 000\n", "x;y\n500,25;4000\n"),
    "grouped with apostrophes": ("x;y\n2'600'000.5;1'200\n", "x;y\n1300000.25;2400\n"),
    "signs and exponents": ("+3 −4E+1\n.5 5.\n", "1.5 -80\n0.25 10\n"),
    "empty cells": ("n,x,y\na,,\nb,NA,NA\nc,3,4\n", "n,x,y\na,,\nb,NA,NA\nc,1.5,8\n"),
    "text in t": ("x,y,z,t\n3,4,,noon\n", "x,y,z,t\n1.5,8,,noon\n"),
    "only a header": ("x,y\n", "x,y\n"),
    "only a header of blanks": ("lon lat\n", "lon lat\n"),
    "only comments": ("# a, b\n\n", "# a, b\n\n"),
    "nothing": ("", ""),
}


@pytest.mark.parametrize(("table", "wanted"), TABLES.values(), ids=TABLES)
def test_all_but_the_coordinates_is_copied(cli, table, wanted):
    result = cli(*SCALE, stdin=table.encode())
    assert result.stdout.decode() == wanted
    assert [line for line in result.stderr.splitlines() if b"rows have no point" not in line] == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_encodings_give_utf8(cli, encoding):
    # Long enough that characters straddle the reads.
    result = cli(*SCALE, stdin=("x,y,n\n" + "3,4,Zürich 🗺\n" * 9000).encode(encoding))
    assert result.stdout.decode() == "x,y,n\n" + "1.5,8,Zürich 🗺\n" * 9000


def test_other_bytes_are_copied(cli):
    assert cli(*SCALE, stdin=b"n,x,y\nZ\xfcrich,3,4\n").stdout == b"n,x,y\nZ\xfcrich,1.5,8\n"


def test_a_file_keeps_the_mark_that_excel_needs(cli, tmp_path):
    cli(*SCALE, "-o", tmp_path / "out.csv", stdin="n,x,y\nZürich,3,4\n".encode("utf-8-sig"))
    assert (tmp_path / "out.csv").read_bytes() == "n,x,y\nZürich,1.5,8\n".encode("utf-8-sig")


def test_quoted_line_breaks_may_straddle_blocks(cli):
    note = '"' + "a,1,2\n" * 100 + '"'
    assert (
        cli(*SCALE, stdin="n,x,y\n" + f"{note},3,4\n" * 9000).stdout == "n,x,y\n" + f"{note},1.5,8\n" * 9000
    )


@pytest.mark.parametrize(
    ("options", "table", "wanted"),
    [
        (("--columns", "B,a"), "a,b\n4,3\n", "a,b\n8,1.5\n"),
        (("--columns", "3,2"), "9 4 3 9 9\n", "9 8 1.5 9 9\n"),
        (("--columns", "2,3"), "Title\nn;a;b\n9;3;4\n", "Title\nn;a;b\n9;1.5;8\n"),
        (("--decimal", "point"), "1,000\t4\n", "500\t8\n"),
        (("--decimal", "comma"), "1,000\t4\n", "0,5\t8\n"),
        (("--separator", "comma"), "a;1;2,3,4\n", "a;1;2,1.5,8\n"),
        (("--rename", 'e,"n,m"'), 'y,"x"\n4,3\n', '"n,m","e"\n8,1.5\n'),
    ],
)
def test_options_settle_the_layout(cli, options, table, wanted):
    assert cli(*SCALE, *options, stdin=table).stdout == wanted


@pytest.mark.parametrize(
    "row",
    [
        "2d22'30\"W 49d7'30\"N",
        "-2d22.5 49d7'30",
        "W2°22′30″ N49°7.5′",
        "2.375w 49.125n",
        "-2:22:30 49:07:30",
        '"2° 22\' 30"" W","49° 7\' 30"" N"',
    ],
)
def test_degrees_minutes_and_seconds(cli, row):
    result = cli("transform", "--from", "EPSG:4326", "--to", "EPSG:4326", stdin=row).stdout
    cells = result.replace('"', "").replace(",", " ").split()
    assert [float(cell) for cell in cells] == pytest.approx([-2.375, 49.125], abs=1e-13)


def test_half_a_point_is_not_left_in_the_old_crs(cli):
    result = cli(*SCALE, stdin="n,x,y\na,3,4\nb,,4\n")
    assert result.stdout == "n,x,y\na,1.5,8\nb,,\n"
    assert "line 3" in result.stderr


def test_a_title_without_a_header_is_mentioned(cli):
    result = cli(*SCALE, stdin="Points of the survey\n3 4\n")
    assert result.stdout == "Points of the survey\n1.5 8\n"
    assert "title" in result.stderr


REFUSED = {
    "text": (UTM, "2 49\n2 oops\n", 'line 2: "oops"'),
    "text in the first row": (UTM, "2 oops\n2 49\n", 'line 1: "oops"'),
    "text under a header": (UTM, "lon,lat\noops,x\n2,49\n", 'line 2: "oops"'),
    "one number": (UTM, "2 49\n\n3\n", "line 3: there is no column 2"),
    "one number first": (UTM, "3\n2 49\n", "line 1"),
    "no numbers": (UTM, "hello\n", "line 1: expected 2 to 4 numbers"),
    "too many numbers": (UTM, "1 2 3 4 5\n", "--columns"),
    "a late z": (UTM, "2 49\n" * 30_000 + "2 49 5\n", "line 30001: this row has more numbers"),
    "out of range": (UTM, "2 49\n1e999 49\n", "line 2"),
    "unknown names": (UTM, "a,b\n2,49\n", "--columns 1,2"),
    "two pairs": (UTM, "x,y,lon,lat\n1,2,3,4\n", "--columns 3,4"),
    "a missing name": ((*UTM, "--columns", "a,c"), "a,b\n2,49\n", '"a,c"'),
    "one column twice": ((*UTM, "--columns", "1,1"), "2 49\n", "twice"),
    "shifted cells": (UTM, "n,lon,lat\na,2,49\nb,1,2,49\n", "line 3: this row has 4 cells"),
    "after a quoted break": (UTM, 'n,lon,lat\n"a\nb",2,49\nc,x,49\n', "line 4"),
    "an open quote": (UTM, 'n,lon,lat\na,2,49\n"b,2,49\nc,2,49\n', "line 3: a quotation mark"),
    "thousands or decimals": (SCALE, "426,857\t5\n", "--decimal"),
    "two decimal marks": (UTM, "2,5;49\n2.352;49\n", "line 2"),
    "latitude first": (UTM, "49N 2E\n", "--columns 2,1"),
    "two signs": (UTM, "2 49\n-2W 49N\n", "line 2"),
    "61 minutes": (UTM, "2 49\n2d61' 49\n", "line 2"),
    "degrees for metres": ((*UTM, "--inverse"), "2d30' 49d\n", "is in degrees"),
    "names and authority axes": ((*UTM, "--authority-axes"), "lon,lat\n2,49\n", "--authority-axes"),
    "a long first line": (UTM, "2 49 " + "a" * 2**20 + "\n", "line 1: the line is longer than 1 MiB"),
    "a long later line": (UTM, "2 49\n" * 40_000 + "a" * 2**23, "line 40001: the line is longer than 1 MiB"),
    "binary": (UTM, "abc\0\0\0def", "neither text nor .npy"),
    "a workbook": (UTM, "PK\x03\x04abcdef", "save it as CSV"),
}


@pytest.mark.parametrize(("job", "table", "message"), REFUSED.values(), ids=REFUSED)
def test_what_cannot_be_read_for_sure_is_refused(cli, job, table, message):
    result = cli(*job, stdin=table, status=2)
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
