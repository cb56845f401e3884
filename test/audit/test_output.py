"""The three forms of a report, and --fix."""

import json

import pytest

CLOCK = 'asm("mov.u32 %0, %%clock;" : "=r"(x));'


def kernel(body):
    return f"__global__ void k(int x, int* p) {{\n{body}\n}}\n"


def test_text_reads_like_a_compiler_and_holds_no_control_characters(audit, write):
    write("a.cu", kernel(f"  {CLOCK} // \x1b[2J"))
    result = audit("a.cu", "--arch", "sm_90", status=1)
    first, source, fix = result.stdout.splitlines()
    assert first.startswith("a.cu:2:3: error: '%clock' ")
    assert first.endswith(" [missing-volatile]")
    assert source == f"    2 |   {CLOCK} // ?[2J"
    assert fix == "  fix (--fix): write 'asm volatile'"
    assert result.stderr == "1 asm statement in 1 file: 1 error, 0 warnings\n"


def test_warnings_fail_only_when_strict(audit, write):
    write("a.cu", kernel(CLOCK.replace("clock", "smid")))
    assert "warning" in audit("a.cu").stdout
    audit("a.cu", "--strict", status=1)


def test_errors_come_first_and_notes_are_summarized(audit, write):
    write("a.cu", kernel(f'asm volatile("membar.gl;");\n{CLOCK.replace("clock", "smid")}\n{CLOCK}'))

    def severities(result):
        return [line.split(": ")[1] for line in result.stdout.splitlines() if line.startswith("a.cu")]

    result = audit("a.cu", "--arch", "sm_90", status=1)
    assert severities(result) == ["error", "warning"]
    assert result.stderr == (
        "1 note of missing-memory-clobber, with no known miscompile; --all lists them\n"
        "3 asm statements in 1 file: 1 error, 1 warning, 1 note\n"
    )
    assert severities(audit("a.cu", "--all", status=1)) == ["error", "warning", "note"]


def test_sarif(audit, write):
    text = kernel(f"/* é */ {CLOCK}")
    write("a b#.cu", text)
    log = json.loads(audit("--format", "sarif", "a b#.cu", status=1).stdout)
    assert log["version"] == "2.1.0"
    (run,) = log["runs"]
    (result,) = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "missing-volatile"
    assert result["level"] == "error"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b%23.cu"},
        "region": {"startLine": 2, "startColumn": 9},
    }
    (replacement,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert replacement["deletedRegion"] == {"byteOffset": text.encode().index(b"asm") + 3, "byteLength": 0}
    assert replacement["insertedContent"] == {"text": " volatile"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            'asm("atom.add.u32 %0, [%1], %0;" : "=r"(x) : "l"(x ? p : p + 1) /* ): */ );',
            'asm volatile("atom.add.u32 %0, [%1], %0;" : "+r"(x) : "l"(x ? p : p + 1) : "memory" /* ): */ );',
        ),
        ('asm("membar.gl;");', 'asm("membar.gl;" ::: "memory");'),
        ('asm("membar.gl;" ::);', 'asm("membar.gl;" :: : "memory");'),
        ('asm("membar.gl;" :::);', 'asm("membar.gl;" ::: "memory");'),
        ('asm("membar.gl;" ::: "cc");', 'asm("membar.gl;" ::: "cc", "memory");'),
        (
            '__asm__(R"(membar.gl; // ":\nmov.u32 %0, 1;)" // why\r\n : "=r"(x));',
            '__asm__ volatile(R"(membar.gl; // ":\nmov.u32 %0, 1;)" // why\r\n : "=r"(x) :: "memory");',
        ),
        ('asm("AGAIN: membar.gl;");', r'asm("{\n" "AGAIN: membar.gl;" "\n}" ::: "memory");'),
        (
            '#define LOAD(how) \\\n asm("ld." #how ".u32 %0, [%1];" \\\n : "=r"(x) : "l"(p))\n'
            "LOAD(ca); LOAD(cg);",
            '#define LOAD(how) \\\n asm volatile("ld." #how ".u32 %0, [%1];" \\\n'
            ' : "=r"(x) : "l"(p) : "memory")\n'
            "LOAD(ca); LOAD(cg);",
        ),
    ],
)
def test_fix(report, write, before, after):
    path = write("a.cu", kernel(before))
    result = report("a.cu", "--fix")
    assert path.read_bytes().decode() == kernel(after)
    assert result["fixed"] > 0
    assert result["findings"] == []


@pytest.mark.parametrize(
    "body",
    [
        '#define TAIL :\nasm volatile("st.u32 [%0], 1;" :: "l"(p) TAIL);',
        '#define RUN(...) asm volatile(__VA_ARGS__)\nRUN("membar.gl;");',
        f"#define ASM asm\n{CLOCK.replace('asm', 'ASM')}",
        'asm volatile("membar.gl;"\n#ifdef OTHER\n::: "memory"\n#endif\n);',
        'asm volatile("bar.sync %envreg0;");',
        '#define SYNC(id) asm volatile("bar.sync " id ";")\nSYNC("0"); SYNC("%envreg0");',
        'asm("add.cc.u32 %0, %0, 1;" : "+r"(x)); asm("addc.u32 %0, %0, 0;" : "+r"(*p));',
        f'{CLOCK} // warpsmith-audit: ignore\nasm("nope;");',
    ],
)
def test_fix_leaves_what_it_cannot_be_sure_of(report, write, body):
    path = write("a.cu", kernel(body))
    assert not any(found["fixable"] for found in report("a.cu", "--fix", "--strict", status=1)["findings"])
    assert path.read_text() == kernel(body)


def test_fix_changes_nothing_when_a_file_does_not_parse(audit, write):
    path = write("a.cu", kernel(CLOCK) + "broken")
    assert "nothing was fixed" in audit("a.cu", "--fix", status=2).stderr
    assert path.read_text() == kernel(CLOCK) + "broken"
