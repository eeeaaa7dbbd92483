"""The secret that an HTTP server and its clients share.

It comes from the environment alone, so that no command line, rig file or journal ever holds it.
"""

import os
import re

from deskplan.errors import InputError

TOKEN_VARIABLE = "DESKPLAN_TOKEN"


def read_token() -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise InputError(f"{TOKEN_VARIABLE} may hold only ASCII letters, digits and punctuation.")
    return token or None
