"""Commands and URLs often hold secrets, and a run's account and its page get passed round."""

import re

_URL = re.compile(r"\b[a-z][a-z0-9+]{0,15}://[^\s\"<>]*[^\s\"'<>.,:;)]", re.IGNORECASE)
_COMMANDS = (
    # As `subprocess` words its errors.
    re.compile(r"(?<=Command )'.*?'(?= returned | timed out | died )", re.DOTALL),
    # As journals of release 0.1.0 name a server.
    re.compile(r"""(?<=The MCP server )('(\\.|[^'\\])*'|"(\\.|[^"\\])*")"""),
)
# In a command: `--token abc`, `--api-key=abc`, `PASSWORD='a b c'`.
_CREDENTIAL = re.compile(
    r"""(?:token|key|secret|password|auth)(?:=| +)(?:"([^"]+)"|'([^']+)'|(\S+))""", re.IGNORECASE
)
SHORTEST_SECRET = 6  # a shorter one would match ordinary words


def redacted(text: str, *commands: str) -> str:
    """The text without any URL, these commands, their credentials, or a command that it quotes."""
    for pattern in _COMMANDS:
        text = pattern.sub("[command]", text)
    for command in commands:
        if " " in command:  # a lone word is a program's name or a URL
            text = text.replace(command, "[command]")
        for secret in map("".join, _CREDENTIAL.findall(command)):
            text = text.replace(secret, "[secret]") if len(secret) >= SHORTEST_SECRET else text
    return _URL.sub("[URL]", text) if "://" in text else text
