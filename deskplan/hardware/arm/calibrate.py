"""Camera calibration, step by step with a person. The arm is limp throughout.

Pictures of a printed board give each lens. The board then lies on the desk, where the cameras see
it and the fingertip touches it, which ties the cameras to the arm.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from deskplan.errors import RigError
from deskplan.hardware.arm.body import Array, Image
from deskplan.hardware.arm.camera import Camera, rotation_vector
from deskplan.hardware.arm.printables import BOARD, TOUCH_POINTS

POSES = (
    "flat, in the middle of the desk",
    "flat, at the left of the desk",
    "flat, at the right of the desk",
    "with its near edge raised by about 30°",
    "with its far edge raised by about 30°",
    "with its left edge raised by about 30°",
    "with its right edge raised by about 30°",
    "about 15 cm above the desk, turned by 45°",
)
TRIES = 3
MIN_CORNERS = 10
MAX_PIXEL_ERROR = 1.5
MAX_TOUCH_ERROR = 0.01  # metres; about as far as a grasp can be off and still hold
FLIP = np.diag([1.0, -1.0, -1.0])  # the board's z points into the desk


class Corners(NamedTuple):
    """The board's inner corners in one picture."""

    on_board: MatLike
    pixels: MatLike
    image_size: tuple[int, int]


@dataclass(frozen=True)
class Guide:
    ask: Callable[[str], None]  # shows an instruction, and returns once it is carried out
    tell: Callable[[str], None]
    image: Callable[[str], Image]
    fingertip: Callable[[], Array]  # where the encoders put it

    def calibrate(self, views: Sequence[str]) -> dict[str, Camera]:
        pictures = [self._shoot(f"Hold the board still, {pose}.", views) for pose in POSES]
        lying = "Tape the board to the desk, with A and B about 15 cm in front of the arm's base."
        pictures.append(self._shoot(lying, views))
        axes, origin = self._touch_board()
        cameras = {}
        for view in views:
            cameras[view], error = fit_camera([shot[view] for shot in pictures], axes, origin)
            if error > MAX_PIXEL_ERROR:
                raise RigError(
                    f"The pictures from {view!r} disagree by {error:.1f} pixels, and the limit is "
                    f"{MAX_PIXEL_ERROR}. Keep the board flat and still, and turn autofocus off."
                )
            x, y, z = cameras[view].position
            self.tell(f"{view} is at x {x:.3f}, y {y:.3f}, z {z:.3f}; error {error:.2f} pixels.")
        return cameras

    def _shoot(self, instruction: str, views: Sequence[str]) -> dict[str, Corners]:
        for _ in range(TRIES):
            self.ask(instruction)
            found = {view: corners for view in views if (corners := find_board(self.image(view)))}
            if not (blind := ", ".join(view for view in views if view not in found)):
                return found
            self.tell(f"Too little of the board is seen by: {blind}.")
        raise RigError(f"The board was not seen by {blind}. Check the aim, focus and light.")

    def _touch_board(self) -> tuple[Array, Array]:
        touches = {}
        for letter in TOUCH_POINTS:
            self.ask(f"With the gripper upright, put the fixed finger's tip on corner {letter}.")
            touches[letter] = self.fingertip()
        axes, origin, error = locate_board(touches)
        if error > MAX_TOUCH_ERROR:
            raise RigError(
                f"The touches are up to {error * 1000:.0f} mm from the board's corners, and the "
                f"limit is {MAX_TOUCH_ERROR * 1000:.0f}. Check that the board was printed at 100% "
                "and lies level with the arm's base. If so, run lerobot-calibrate again."
            )
        self.tell(f"The touches fit the board to {error * 1000:.1f} mm.")
        return axes, origin


def find_board(image: Image) -> Corners | None:
    pixels, numbers, _, _ = cv2.aruco.CharucoDetector(BOARD).detectBoard(image)
    if numbers is None or len(numbers) < MIN_CORNERS:
        return None
    on_board = np.asarray(BOARD.getChessboardCorners())[numbers.ravel().astype(int)]
    return Corners(on_board, pixels.reshape(-1, 2), (image.shape[1], image.shape[0]))


def locate_board(touches: Mapping[str, Array]) -> tuple[Array, Array, float]:
    """The axes and origin of a board that lies on the desk, and the worst touch's error."""
    touched = np.array([touches[letter] for letter in TOUCH_POINTS])
    printed = np.array([(x, y, 0) for x, y in TOUCH_POINTS.values()])
    here, there = ((p - p.mean(axis=0)) @ [1, 1j, 0] for p in (touched, printed @ FLIP))
    turn = np.angle(np.vdot(there, here))
    axes = np.asarray(cv2.Rodrigues(np.array([0, 0, turn]))[0] @ FLIP, dtype=float)
    origin = (touched - printed @ axes.T).mean(axis=0) * [1, 1, 0]
    return axes, origin, float(np.linalg.norm(printed @ axes.T + origin - touched, axis=1).max())


def fit_camera(pictures: Sequence[Corners], axes: Array, origin: Array) -> tuple[Camera, float]:
    """A camera and its error in pixels. In the last picture the board has these axes and origin."""
    size = pictures[-1].image_size
    error, matrix, distortion, rotations, offsets = cv2.calibrateCamera(
        [picture.on_board for picture in pictures],
        [picture.pixels for picture in pictures],
        size,
        np.eye(3),
        np.zeros((1, 5)),
        flags=cv2.CALIB_FIX_K3 | cv2.CALIB_ZERO_TANGENT_DIST,  # too few pictures to fit these
    )
    camera_axes = axes @ cv2.Rodrigues(rotations[-1])[0].T
    camera = Camera(
        size=size,
        focal=(matrix[0, 0], matrix[1, 1]),
        centre=(matrix[0, 2], matrix[1, 2]),
        distortion=(distortion[0, 0], distortion[0, 1], 0, 0, 0),
        position=(origin - camera_axes @ offsets[-1].ravel()).tolist(),
        rotation=rotation_vector(camera_axes),
    )
    return camera, float(error)
