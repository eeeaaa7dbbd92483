"""Heavy features are extras. A missing one is reported with the command that installs it."""

import json
import sys
from importlib.util import find_spec

from deskplan.errors import DeskplanError

MODULES = {
    "downward": ["up_fast_downward"],
    "engines": ["unified_planning"],
    "aries": ["unified_planning", "up_aries"],
    "llm": ["openai"],
    "physics": ["mujoco", "mink", "cv2", "PIL", "shapely"],
    "arm": ["mujoco", "mink", "cv2", "PIL", "shapely", "rustypot"],
    "sight": ["cv2", "PIL", "torch", "transformers", "sentencepiece"],
    "cluster": ["distributed"],
    "lerobot": ["lerobot"],
}


def installed(extra: str) -> bool:
    return all(find_spec(module) for module in MODULES[extra])


def require(extra: str, purpose: str) -> None:
    if installed(extra):
        return
    need = f"{purpose} needs the '{extra}' extra"
    if extra == "lerobot" and sys.version_info < (3, 12):  # where the extra installs nothing
        raise DeskplanError(f"{need}, which needs Python 3.12 or later. Install deskplan there.")
    raise DeskplanError(f"{need}: {install_command(extra)}")


def install_command(extra: str) -> str:
    """Install from where this copy came from (PEP 610): the name on PyPI is not ours."""
    import shlex
    from importlib.metadata import distribution

    origin = json.loads(distribution("deskplan").read_text("direct_url.json") or "{}")
    if "url" not in origin:
        return f'in a clone of deskplan, run: pip install ".[{extra}]"'
    url = origin["url"]
    if vcs := origin.get("vcs_info"):
        # In a requirement, pip 23 takes no repository URL without a host.
        url = f"{vcs['vcs']}+{url.replace('file:///', 'file://localhost/')}@{vcs['commit_id']}"
    return shlex.join([sys.executable, "-m", "pip", "install", f"deskplan[{extra}] @ {url}"])
