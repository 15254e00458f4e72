"""Draws the figures that `./dev bench --json FILE` kept, as an SVG bar chart."""

import argparse
import json
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path

WIDTH = 720
MARGIN = 16
LONGEST_BAR = 520
BAR = 13
LEGEND = 44

# The chart has a background of its own, since an image cannot know the colour of its page.
STYLE = """
text { font: 12px system-ui, sans-serif; fill: #1f2328 }
.title { font-weight: 600 }
.paper { fill: #ffffff; stroke: #d0d7de }
.ours { fill: #0969da } .peer { fill: #d9822b } .ceiling { fill: #8c959f }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .paper { fill: #0d1117; stroke: #30363d }
  .ours { fill: #4493f8 }
}
"""
ROLES = {"ours": "hbdao", "peer": "Best peer", "ceiling": "Bare client, with no mapping"}


@dataclass(frozen=True)
class Bar:
    role: str
    contestant: str
    rate: float


def read_groups(file: Path, store: str) -> dict[str, dict[str, Bar]]:
    """The fastest of each role, by line. Only lines that have both hbdao and a peer."""
    groups = {}
    for race in json.loads(file.read_text())["races"]:
        scores = sorted(race["scores"], key=lambda score: score["rate"])
        bars = {s["role"]: Bar(s["role"], s["contestant"], s["rate"]) for s in scores}
        if race["store"] == store and {"ours", "peer"} <= bars.keys():
            groups[race["title"]] = bars
    return groups


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(words)}</text>'


def box(x: float, y: float, width: float, role: str) -> str:
    return f'<rect class="{role}" x="{x}" y="{y}" width="{width:.1f}" height="{BAR - 2}" rx="2"/>'


def draw(groups: dict[str, dict[str, Bar]]) -> str:
    """The best peer's bar has one length throughout, so that lengths show the ratios."""
    ratios = [bar.rate / bars["peer"].rate for bars in groups.values() for bar in bars.values()]
    peer_length = LONGEST_BAR / max(ratios)
    roles = [role for role in ROLES if any(role in bars for bars in groups.values())]

    note = "Per second; lengths are relative to the best peer"
    parts = [text(WIDTH - MARGIN, 26, note, ' text-anchor="end"')]
    for i, role in enumerate(roles):
        x = MARGIN + 90 * i
        parts += [box(x, 16, BAR - 2, role), text(x + BAR + 3, 26, ROLES[role])]
    y = LEGEND
    for title, bars in groups.items():
        parts.append(text(MARGIN, y + 12, title, ' class="title"'))
        y += 18
        for bar in (bars[role] for role in roles if role in bars):
            ratio = bar.rate / bars["peer"].rate
            remark = bar.contestant if bar.role == "peer" else f"{ratio:.2f}x"
            parts.append(box(MARGIN, y, ratio * peer_length, bar.role))
            label = f"{bar.rate:,.0f} ({remark})"
            parts.append(text(MARGIN + ratio * peer_length + 6, y + 10, label))
            y += BAR
        y += 8

    height = y + MARGIN - 8
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" role="img">',
        "<title>hbdao's throughput beside its peers</title>",
        f"<style>{STYLE}</style>",
        f'<rect class="paper" x=".5" y=".5" width="{WIDTH - 1}" height="{height - 1}" rx="6"/>',
    ]
    return "\n".join([*head, *parts, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, help="the figures")
    parser.add_argument("--store", choices=["hbase", "thrift", "file"], default="hbase")
    options = parser.parse_args()
    try:
        groups = read_groups(options.json, options.store)
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"error: cannot read the figures in {options.json}: {error}")
    if not groups:
        sys.exit(f"error: no line in {options.json} has hbdao and a peer on {options.store}")
    print(draw(groups))


if __name__ == "__main__":
    main()
