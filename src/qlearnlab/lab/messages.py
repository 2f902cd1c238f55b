"""One message from the page, and its answer.

    {"do": "speed", "with": {"steps": 100}, "show": {"curve": {}, "table": {"first": 0, ...}}}

`do` names a function in commands.py, and `show` names some in panels.py. All are optional. The
answer holds the `run` in brief, each panel under its name, and a `result` or an `error`.
"""

import json
import time
from typing import Any

from qlearnlab.base.strict_json import strict_json
from qlearnlab.errors import InputError
from qlearnlab.lab.commands import COMMANDS
from qlearnlab.lab.dispatch import MAPPING
from qlearnlab.lab.panels import PANELS, brief
from qlearnlab.lab.session import Session, explain

FRAME_SECONDS, IDLE_SECONDS = 1 / 30, 2.0
FRAMES_A_SECOND_IN_ALL = 250


def answer(session: Session, text: str, visitors: int) -> str:
    reply: dict[str, Any] = {}
    try:
        message = _parsed(text)
        try:
            if "do" in message:
                session.last_used = time.monotonic()
                reply["result"] = COMMANDS.call(message["do"], session, message.get("with", {}))
        except Exception as error:
            reply["error"] = explain(error)
        # First, so that a job which ends while the panels are made is still followed by a look.
        busy = session.training or bool(session.jobs)
        wanted = MAPPING.check("show", message.get("show", {}))
        reply |= {name: PANELS.call(name, session, given) for name, given in wanted.items()}
        moving = busy or reply.get("boards", {}).get("moving")
        frame = max(FRAME_SECONDS, visitors / FRAMES_A_SECOND_IN_ALL)
        reply |= {"run": brief(session), "look_again": frame if moving else IDLE_SECONDS}
        reply["notice"], session.notice = session.notice, None
        return strict_json(reply, default=_plain, separators=(",", ":"))
    except Exception as error:
        return json.dumps({"error": explain(error)})


def _parsed(text: str) -> dict[str, Any]:
    try:
        return MAPPING.check("A message", json.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError("A message must be one JSON object.") from error


def _plain(value: Any) -> Any:
    """NumPy's numbers, to as many decimals as a picture needs."""
    return value.round(4).tolist() if value.dtype.kind == "f" else value.tolist()
