"""A real SO-101 as a rig. Its libraries are loaded only when it is opened."""

from deskplan.domain.layout import Rules
from deskplan.extras import require
from deskplan.hardware.arm.settings import ArmSettings
from deskplan.hardware.rig import Rig

__all__ = ["ArmSettings", "open_arm"]


def open_arm(settings: ArmSettings, rules: Rules) -> Rig:
    """Connect to the servos and the cameras. Nothing moves, and no torque changes."""
    require("arm", "A real arm")
    from deskplan.hardware.arm.so101 import connect

    return connect(settings, rules)
