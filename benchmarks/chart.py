"""Draws the README's chart."""

from statistics import geometric_mean

import matplotlib

matplotlib.use("svg")
from matplotlib import pyplot

COLOURS = {
    "fastest pure": "#2a7ab0",
    "Google Python": "#2a7ab0",
    "upb": "#d0742a",
    "protobuf-py Rust": "#7a7a7a",
}
LABELS = {
    "fastest pure": "fastest pure Python",
    "upb": "upb (C)",
    "protobuf-py Rust": "protobuf-py (Rust)",
}
SHOWN = [
    "decode",
    "encode",
    "build and encode",
    "decode and read all",
    "write JSON",
    "read JSON",
    "write text",
    "read text",
]


def draw(ratios, path):
    rows = [
        (operation, peer, list(column.values()))
        for operation in SHOWN
        for peer, column in ratios.get(operation, {}).items()
    ]
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "attrwire"})
    figure, axes = pyplot.subplots(figsize=(8, 0.3 * len(rows) + 1), layout="constrained")
    for index, (_, peer, values) in enumerate(rows):
        mean = geometric_mean(values)
        axes.barh(index, mean - 1, left=1, color=COLOURS[peer], height=0.7)
        axes.plot([min(values), max(values)], [index, index], color="black", linewidth=0.8)
        axes.text(1.01, index, f"{mean:.2g}x", transform=axes.get_yaxis_transform(), va="center")
    axes.set_yticks(
        range(len(rows)),
        [f"{operation}, against {LABELS.get(peer, peer)}" for operation, peer, _ in rows],
    )
    axes.set_xscale("log")
    axes.set_xticks([0.03, 0.1, 0.3, 1, 3, 10, 30], ["0.03", "0.1", "0.3", "1", "3", "10", "30"])
    axes.axvline(1, color="black", linewidth=1)
    axes.invert_yaxis()
    axes.set_xlabel("Peer's time over ours: geometric mean and range")
    figure.savefig(path, metadata={"Date": None, "Creator": None})
