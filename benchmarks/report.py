"""Rewrites the table of cases in docs/performance.md, and with a peer's report also its chart.

Usage: python benchmarks/report.py CPU.json [GPU.json PEER.json]
The first two come from `warpsmith bench -o`, and the last from versus_vibeproj.py.
"""

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

DOCS = Path(__file__).resolve().parent.parent / "docs"
Row = dict[str, Any]


def form(row: Row) -> str:
    return str(row["implementation"].partition(":")[2] or "general")


def table(cpu: list[Row], gpu: list[Row], peer: list[Row]) -> str:
    columns: list[tuple[str, list[Row], Callable[[Row], str]]] = [
        ("Case", cpu, lambda row: row["name"]),
        ("Strategy", cpu, form),
        ("fp64 instructions", cpu, lambda row: str(row["hot_fp64_instructions"])),
        ("GPU share", gpu, lambda row: f"{row['share']:.2f}"),
        ("vibeProj's", peer, lambda row: f"{row['vibeproj']:.2f}"),
        ("CPU × PROJ", cpu, lambda row: f"{row['points_per_second'] / row['proj_points_per_second']:.0f}"),
        ("Error, nm", cpu, lambda row: f"{row['error_m'] * 1e9:.1f}"),
        ("Native's, nm", cpu, lambda row: f"{row['native_error_m'] * 1e9:.1f}"),
    ]
    columns = [column for column in columns if column[1]]
    lines = [[title for title, _, _ in columns], ["---"] * len(columns)]
    for first in range(0, len(cpu), 2):
        # Forward / inverse, or one value where they are the same.
        lines.append(
            [" / ".join(dict.fromkeys(map(cell, rows[first : first + 2]))) for _, rows, cell in columns]
        )
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def chart(report: dict[str, Any]) -> str:
    left, width, pitch, top = 170, 500, 13, 52
    rows = report["rows"]
    bottom = top + pitch * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{bottom + 10}" font-family="sans-serif"'
        ' font-size="11"><rect width="100%" height="100%" fill="white"/>',
        f'<text x="{left}" y="18" font-size="13">Share of a copy on an {report["hardware"]}: '
        '<tspan fill="#1769aa">Warpsmith</tspan>, '
        f'<tspan fill="#c2590a">vibeProj {report["vibeproj"]}</tspan></text>',
    ]
    for share in (0, 0.25, 0.5, 0.75, 1):
        x = left + width * share
        parts.append(f'<path d="M{x} {top - 6}V{bottom}" stroke="#ccc"/>')
        parts.append(f'<text x="{x}" y="{top - 10}" text-anchor="middle">{share}</text>')
    for i, row in enumerate(rows):
        y = top + pitch * i
        parts.append(
            f'<text x="{left - 6}" y="{y + 9}" text-anchor="end">{row["name"]} {row["direction"]}</text>'
        )
        for offset, name, colour in ((0, "warpsmith", "#1769aa"), (6, "vibeproj", "#c2590a")):
            length = round(width * row[name])
            parts.append(f'<rect x="{left}" y="{y + offset}" width="{length}" height="5" fill="{colour}"/>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    reports = [json.loads(Path(path).read_text()) for path in sys.argv[1:]]
    rows: list[list[Row]] = [*(report["rows"] for report in reports), [], []]
    cpu, gpu, peer = rows[:3]
    page = DOCS / "performance.md"
    page.write_text(re.sub(r"^\| Case \|.*\n(\|.*\n)*", table(cpu, gpu, peer), page.read_text(), flags=re.M))
    if peer:
        (DOCS / "performance.svg").write_text(chart(reports[2]))


if __name__ == "__main__":
    main()
