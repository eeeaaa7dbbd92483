"""Sheets to print: the objects' markers, and the board that calibrates the cameras.

Each is an SVG page in millimetres, small enough for both A4 and US Letter.
"""

from collections.abc import Mapping
from html import escape
from math import ceil

import cv2
import numpy as np
from cv2.typing import MatLike

from deskplan.hardware.arm.settings import LANDMARK_NUMBER, LANDMARK_SCALE
from deskplan.hardware.arm.vision import MARKERS

PAGE = (210, 279)
MARGIN = 15
SQUARE = 0.03  # metres
BOARD = cv2.aruco.CharucoBoard(
    (6, 7), SQUARE, SQUARE * 0.7, cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_5X5_50)
)
# Where the fingertip is put on the board: metres right of and down from its top left corner.
TOUCH_POINTS = {"A": (0.03, 0.03), "B": (0.15, 0.03), "C": (0.15, 0.12), "D": (0.03, 0.12)}
FACES = 6
STICKER = 1.25  # its width, in markers


def marker_sheets(labels: Mapping[int, str], size: float) -> list[str]:
    """Six stickers for each object, one for each face; and one landmark."""
    side = size * 1000
    pitch = side * STICKER + 2
    across = int((PAGE[0] - 2 * MARGIN) // pitch)
    height = ceil(FACES / across) * pitch + 6
    a_page = int((PAGE[1] - 3 * MARGIN) // height)
    rows = [(number, label, side, FACES) for number, label in labels.items()]
    rows.append((LANDMARK_NUMBER, "the landmark, for the desk", side * LANDMARK_SCALE, 1))
    pages = []
    for first in range(0, len(rows), a_page):
        parts = []
        for row, (number, label, width, copies) in enumerate(rows[first : first + a_page]):
            top = MARGIN + row * height
            parts.append(_text(MARGIN, top + 3, f"{number}: {label}"))
            for down, right in (divmod(copy, across) for copy in range(copies)):
                parts.append(
                    _sticker(number, MARGIN + right * pitch, top + 5 + down * pitch, width)
                )
        pages.append(_page(parts))
    return pages


def board_sheet() -> str:
    columns, rows = BOARD.getChessboardSize()
    cells = 20  # to a square, which makes each bit of its marker two whole cells
    image = BOARD.generateImage((columns * cells, rows * cells))
    parts = [_black_cells(image, MARGIN, MARGIN, columns * SQUARE * 1000)]
    for letter, (right, down) in TOUCH_POINTS.items():
        # The letters stand in the margin, since ink on a corner would spoil its detection.
        on_left = right < columns * SQUARE / 2
        x = MARGIN - 9 if on_left else MARGIN + columns * SQUARE * 1000 + 1
        parts.append(
            _text(x, MARGIN + down * 1000 + 1.2, f"{letter} →" if on_left else f"← {letter}")
        )
    note = "Each letter marks the first corner in from its arrow. A and B go nearest the arm."
    return _page([*parts, _text(MARGIN, MARGIN + rows * SQUARE * 1000 + 10, note)])


def _sticker(number: int, x: float, y: float, side: float) -> str:
    """A marker with a white edge, and a line to cut along."""
    cells = MARKERS.generateImageMarker(number, MARKERS.markerSize + 2)
    whole, edge = side * STICKER, side * (STICKER - 1) / 2
    return (
        f'<rect x="{x:g}" y="{y:g}" width="{whole:g}" height="{whole:g}" fill="none" '
        f'stroke="#ccc" stroke-width="0.1"/>{_black_cells(cells, x + edge, y + edge, side)}'
    )


def _black_cells(image: MatLike, x: float, y: float, width: float) -> str:
    runs = []
    for row, pixels in enumerate(image):
        edges = np.flatnonzero(np.diff(pixels < 128, prepend=False, append=False))
        runs += [f"M{start} {row}H{end}v1H{start}z" for start, end in edges.reshape(-1, 2)]
    placed = f"translate({x:g} {y:g}) scale({width / image.shape[1]:g})"
    return f'<path transform="{placed}" d="{"".join(runs)}"/>'


def _text(x: float, y: float, text: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" font-size="3.5">{escape(text)}</text>'


def _page(parts: list[str]) -> str:
    width, height = PAGE
    ruler = [
        f'<path d="M{MARGIN} {height - MARGIN}h100" stroke="black" stroke-width="0.4"/>',
        _text(MARGIN, height - MARGIN - 2, "Print at 100%. This line must measure 100 mm."),
    ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{height}mm" '
            f'viewBox="0 0 {width} {height}" font-family="sans-serif">',
            f'<rect width="{width}" height="{height}" fill="white"/>',
            *parts,
            *ruler,
            "</svg>\n",
        ]
    )
