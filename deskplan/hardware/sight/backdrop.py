"""What differs from a picture of the empty desk."""

from collections.abc import Iterator

import cv2
import numpy as np

from deskplan.hardware.sight.difference import Difference
from deskplan.hardware.sight.light import relit
from deskplan.hardware.sight.patch import Patch
from deskplan.hardware.sight.pixels import (
    Image,
    Mask,
    Window,
    closed,
    dilated,
    eroded,
    filled,
    opened,
    outlines,
    regions,
)
from deskplan.hardware.sight.separation import bridged, separate
from deskplan.hardware.sight.shadows import shadows

LEAST_AREA = 40  # pixels
CLEAR = 2.0  # the strength that some of a thing must have; the rest needs only 1


class Backdrop:
    """The scene with nothing on it, from a camera that does not move."""

    def __init__(self, empty: Image) -> None:
        self._empty = empty

    def patches(self, image: Image, ignore: Mask | None = None) -> list[Patch]:
        """One patch for each thing. A thing that `ignore` cuts in two gives two."""
        return [
            Patch(outline + np.array([columns.start, rows.start], float))
            for (rows, columns), difference, things in self._clusters(image, ignore)
            for thing in separate(things, difference.seen)
            for outline in outlines(thing)
            if cv2.contourArea(outline) > 0
        ]

    def _clusters(
        self, image: Image, ignore: Mask | None
    ) -> Iterator[tuple[Window, Difference, Mask]]:
        """Each place where something has changed, and the things there."""
        if image.shape != self._empty.shape:
            raise ValueError(f"a picture of shape {image.shape}, not {self._empty.shape}")
        difference = Difference.between(image, relit(self._empty, image, ignore))
        hidden = np.zeros(image.shape[:2], bool) if ignore is None else ignore
        near = dilated(difference.changed() & ~hidden, difference.reach)
        least = round((LEAST_AREA**0.5 + 2 * difference.reach) ** 2)
        for window, cluster in regions(near, least, margin=2 * difference.reach):
            there = difference[window]
            if (things := _things(there, cluster, hidden[window])).any():
                yield window, there, things


def _things(difference: Difference, cluster: Mask, hidden: Mask) -> Mask:
    changed = cluster & ~hidden & (difference.strength > 1)
    clear = changed & (difference.strength > CLEAR)
    things = np.zeros_like(changed)
    if clear.sum() < LEAST_AREA / 2:
        return things
    solid = filled(changed & ~shadows(difference, changed, hidden))
    solid &= difference.unblurred() | eroded(solid, difference.reach)
    solid = filled(closed(opened(solid, 1) | (solid & clear), difference.reach))
    for window, region in regions(solid, LEAST_AREA):
        if (clear[window] & region).sum() >= LEAST_AREA / 2:
            things[window] |= region
    return bridged(things, cluster) & ~hidden
