"""Draws the README's chart as SVG."""

import math
from xml.sax.saxutils import escape

WIDTH, LEFT, RIGHT, TOP, ROW = 760, 370, 715, 56, 22


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def chart(bars: list[tuple[str, str, float]]) -> str:
    """Each bar is a title, a peer and a speed-up. They start from 1, on a logarithmic scale."""
    lowest = math.floor(math.log2(min(1, *(ratio for _, _, ratio in bars))))
    highest = math.ceil(math.log2(max(2, *(ratio for _, _, ratio in bars))))
    bottom = TOP + ROW * len(bars)

    def place(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(ratio) - lowest) / (highest - lowest)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 32}" '
        'font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(16, 28, "Speed-up: the peer's time over clsolve's", 'font-size="16"'),
    ]
    for power in range(lowest, highest + 1):
        x, colour = place(2**power), "#222" if power == 0 else "#ddd"
        parts.append(f'<path d="M{x:.0f} {TOP - 6}V{bottom}" stroke="{colour}"/>')
        parts.append(text(x, bottom + 18, f"{2**power:g}", 'text-anchor="middle"'))
    for row, (title, peer, ratio) in enumerate(bars):
        y = TOP + ROW * row
        start, end = sorted((place(1), place(ratio)))
        length = end - start
        colour = "#1f6fb2" if ratio >= 1 else "#c8602c"
        parts += [
            text(16, y + 12, title),
            text(LEFT - 12, y + 12, peer, 'text-anchor="end" fill="#666"'),
            f'<rect x="{start:.1f}" y="{y}" width="{length:.1f}" height="15" fill="{colour}"/>',
            text(end + 5, y + 12, f"{ratio:.1f}" if ratio < 10 else f"{ratio:.0f}"),
        ]
    return "\n".join([*parts, "</svg>\n"])
