"""A call that has been made, and how its reply is had from a rig that may raise anything."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

from deskplan.errors import DeskplanError
from deskplan.hardware.replies import as_text, reply_of_error
from deskplan.hardware.rig import Call, Reply, Rig, Status
from deskplan.redaction import redacted


@dataclass(eq=False)
class OpenCall:
    """Its times are on the rig's clock."""

    request: Call
    began: float
    future: Future[Reply] | None = None  # while it overlaps others
    reply: Reply | None = None
    came: float | None = None  # when the reply to a call that overlaps was there to be heard
    ended: float = 0.0  # when it was heard
    was_cancelled: bool = False
    was_recalled: bool = False  # it was made before a crash

    @property
    def id(self) -> str:
        return self.request.id or ""

    @property
    def heard(self) -> Reply:
        assert self.reply
        return self.reply


def started(rig: Rig, call: Call) -> Future[Reply]:
    """What goes wrong at once is heard in the same way as what goes wrong later."""
    try:
        return rig.start(call)
    except Exception as error:
        failed = Future[Reply]()
        failed.set_exception(error)
        return failed


def checked(tool: str, get: Callable[[], Reply]) -> Reply:
    try:
        status, data, text, seconds, picture = Reply(*get())
    except DeskplanError:
        raise
    except Exception as error:
        status, data, text, seconds, picture = reply_of_error(tool, error)
    return Reply(Status(status), data, redacted(as_text(text)), float(seconds), picture)
