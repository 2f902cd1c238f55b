"""Who may talk to the lab: those who have its link, from its own page, under its own name."""

import secrets
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard:
    """Checks WebSockets as well as requests: browsers let any site open one to any address."""

    def __init__(self, app: ASGIApp, token: str, hosts: Collection[str]) -> None:
        self.app, self.token, self.hosts = app, token, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        answer = self.app
        if scope["type"] != "lifespan" and (reason := self.reason_to_refuse(HTTPConnection(scope))):
            is_page = scope["type"] == "http"
            answer = PlainTextResponse(reason, 403) if is_page else WebSocketClose()
        await answer(scope, receive, send_with_headers)

    def reason_to_refuse(self, request: HTTPConnection) -> str | None:
        host = request.headers.get("host", "").lower()
        # Any other host name could be a DNS rebinding attack.
        if _name_in(host) not in self.hosts:
            return "The lab does not answer to this address. Use the link that it printed."
        if request.headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return "The lab answers only to its own page."
        if request.scope["type"] == "http" and request.scope["path"].startswith("/static/"):
            return None  # The same for everyone, and published
        token = request.query_params.get("token", "")
        if not secrets.compare_digest(token.encode(), self.token.encode()):
            return (
                "This link's token is missing or out of date. Ask for the link that "
                "`qlearnlab lab` printed when it started."
            )
        return None


def _name_in(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
