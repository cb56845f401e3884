"""`warpsmith ptx …` as a user runs it."""

import json
import os
import pty
import subprocess

import pytest

KERNEL = ".entry k() {\n.reg .b32 %r<4>;\nmov.u32 %r3, 1;\nmembar.gl;\nret;\n}\n"
WITHOUT_FENCE = KERNEL.replace("membar.gl;\n", "").replace("%r3", "%r1")


@pytest.fixture
def files(tmp_path):
    (tmp_path / "old.ptx").write_text(KERNEL)
    (tmp_path / "new.ptx").write_text(WITHOUT_FENCE)
    return tmp_path / "old.ptx", tmp_path / "new.ptx"


def test_format_gives_the_bytes_back(cli):
    text = b"\xef\xbb\xbf// \xff\r\n.version 9.0\t.entry k(){ret;}"
    assert cli("ptx", "format", "-", stdin=text).stdout == text


def test_a_file_can_be_canonicalized_in_place(cli, files):
    cli("ptx", "canonicalize", files[0], "-o", files[0])
    assert "mov.u32 %r0, 1;" in files[0].read_text()


def test_a_syntax_error_names_its_place_and_spares_the_output(cli, files):
    files[0].write_text(".entry k() {\n  mov.u32 a b;\n}")
    result = cli("ptx", "normalize", files[0], "-o", files[1], status=2)
    assert f"{files[0]}:2:13: expected ',' or ';', found 'b'\n  mov.u32 a b;\n" in result.stderr
    assert files[1].read_text() == WITHOUT_FENCE


def test_unknown_statements_are_reported(cli):
    result = cli("ptx", "stats", "--json", "-", stdin="\n.novel 1\n.novel 2\n" + KERNEL)
    assert "<stdin>:2: unknown statement kept as written (2 in all)" in result.stderr
    stats = json.loads(result.stdout)
    assert stats["opaque_statements"] == 2
    assert stats["functions"][0]["registers"] == {"b32": 1}
    assert stats["functions"][0]["mix"]["total"] == 3


def test_diff_exit_status(cli, files):
    renamed = KERNEL.replace("%r3", "%r2")
    assert cli("ptx", "diff", "--canonical", files[0], "-", stdin=renamed).stdout == ""
    assert "%r2" in cli("ptx", "diff", files[0], "-", stdin=renamed, status=1).stdout
    assert "k (added)" in cli("ptx", "diff", os.devnull, files[0], status=1).stdout
    assert "missing.ptx" in cli("ptx", "diff", files[0], "missing.ptx", status=2).stderr
    assert "one side" in cli("ptx", "diff", "-", "-", status=2).stderr


def test_a_renamed_kernel_is_mentioned(cli, files):
    arguments = ["ptx", "diff", "--canonical", files[0], "-"]
    renamed = KERNEL.replace("k()", "k2()")
    assert cli(*arguments, stdin=renamed).stderr == "warpsmith: renamed kernel: k -> k2\n"
    assert "renamed kernel: k -> k2" in cli(*arguments, "--entry-names", stdin=renamed, status=1).stdout
    report = json.loads(cli(*arguments, "--json", stdin=renamed).stdout)
    assert report["renamed_entries"] == [{"old_name": "k", "new_name": "k2"}]


def test_diff_as_json(cli, files):
    report = json.loads(cli("ptx", "diff", "--canonical", "--json", "-U0", *files, status=1).stdout)
    assert (report["format"], report["same"], report["count"]) == (1, False, 1)
    assert report["effects"] == [{"category": "fence", "opcode": "membar.gl", "gained": 0, "lost": 1}]
    assert report["groups"][0]["hunks"] == [
        [{"change": "removed", "old_line": 4, "new_line": None, "text": "    membar.gl;"}]
    ]
    assert json.loads(cli("ptx", "diff", "--json", files[0], files[0]).stdout)["same"]


def test_only_a_terminal_gets_colour(cli, build, files):
    assert "\x1b" not in cli("ptx", "diff", *files, status=1).stdout
    reader, writer = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    subprocess.run([build / "bin/warpsmith", "ptx", "diff", *files], stdout=writer, env=environment)
    assert b"\x1b[1m--- " in os.read(reader, 4096)
    os.close(reader)
    os.close(writer)


def test_the_editing_example(build, tmp_path):
    text = ".entry k() {\n  st.u32 [a], 1; // data\n  st.volatile.u32 [b],1;\n}"
    (tmp_path / "k.ptx").write_text(text)
    output = subprocess.check_output([build / "bin/ptx_add_fences", tmp_path / "k.ptx"], text=True)
    assert output == text.replace("st.volatile", "fence.sc.gpu;\n  st.volatile")
