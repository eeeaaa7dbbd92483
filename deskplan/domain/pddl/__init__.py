"""PDDL in and out."""

from deskplan.domain.pddl.unified import from_unified_planning

__all__ = ["from_unified_planning"]
