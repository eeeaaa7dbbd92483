"""All that the skills need of an arm: six joints, a clock and some cameras."""

from abc import ABC, abstractmethod
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Joints: TypeAlias = Array  # radians, in the order of `settings.JOINTS`
Image: TypeAlias = NDArray[np.uint8]  # rows of RGB pixels

TICK = 0.02  # seconds from one goal to the next
PAN, ROLL, JAW = 0, 4, 5


class Body(ABC):
    @abstractmethod
    def positions(self) -> Joints:
        """What the encoders read."""

    @abstractmethod
    def goals(self) -> Joints:
        """What the servos were last asked for; for a limp one, where it is."""

    @abstractmethod
    def step(self, goals: Joints) -> None:
        """Give the servos new goals and let one tick pass. Only `Mover` may call this."""

    @abstractmethod
    def now(self) -> float:
        """Seconds on the robot's clock."""

    @abstractmethod
    def image(self, view: str) -> Image:
        """What a camera sees now."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the devices. The servos keep holding."""
