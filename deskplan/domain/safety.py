"""The `safety` section of a layout or rig file: what the gate enforces."""

from pydantic import Field

from deskplan.domain.document import Name, Names, Section


class Zone(Section):
    """An upright box in the arm's frame, in metres."""

    x: tuple[float, float]
    y: tuple[float, float]
    z: tuple[float, float] = (-1.0, 10.0)


class Safety(Section):
    forbidden: Names = Field((), description="Objects, by id or kind, that no skill may touch.")
    keep_out: dict[Name, Zone] = Field({}, description="Zones that no path may enter.")
    confirm: Names = Field((), description="Tools that run only after a person says yes.")
