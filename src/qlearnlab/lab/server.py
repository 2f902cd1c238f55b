"""The web server: one page, its WebSocket, and files going up and down."""

import asyncio
import contextlib
import json
import mimetypes
from collections.abc import AsyncIterator, Collection
from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket, WebSocketDisconnect

from qlearnlab.errors import InputError
from qlearnlab.lab import files, messages
from qlearnlab.lab.classroom import Classroom, Seat
from qlearnlab.lab.forms import forms
from qlearnlab.lab.guard import Guard
from qlearnlab.lab.session import explain
from qlearnlab.lab.setups import RunFactory

STATIC = Path(__file__).parent / "static"
DO_NOT_RECONNECT = 4000  # The closing code after which the page does not reconnect by itself
SECONDS_BETWEEN_ROUNDS = 1

# Windows takes these from its registry, where they are often wrong, and browsers then refuse them.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")


def make_app(
    factory: RunFactory, token: str, hosts: Collection[str], join_link: str | None = None
) -> Starlette:
    app = Starlette(
        routes=[
            Route("/", lambda _: FileResponse(STATIC / "index.html")),
            WebSocketRoute("/socket", serve_socket),
            Route("/download/{kind}", download),
            Route("/upload/{kind}", upload, methods=["POST"]),
            Mount("/static", StaticFiles(directory=STATIC)),
        ],
        middleware=[Middleware(Guard, token, hosts)],
        exception_handlers={InputError: refuse, ClientDisconnect: lambda *_: Response(None, 400)},
        lifespan=lifespan,
    )
    app.state.room = Classroom(factory)
    app.state.forms = forms(factory) | {"join_link": join_link}
    return app


@contextlib.asynccontextmanager
async def lifespan(app: Starlette) -> AsyncIterator[None]:
    room: Classroom = app.state.room

    async def do_rounds() -> None:
        while True:
            await asyncio.sleep(SECONDS_BETWEEN_ROUNDS)
            room.release_idle()

    rounds = asyncio.create_task(do_rounds())
    yield
    rounds.cancel()
    for seat in list(room.seats.values()):
        room.release(seat)
    room.threads.shutdown(wait=False, cancel_futures=True)


async def serve_socket(socket: WebSocket) -> None:
    """Greet the page, then give one answer to each of its messages."""
    room: Classroom = socket.app.state.room
    await socket.accept()
    try:
        seat = room.seat_for(socket.query_params.get("visitor", ""))
    except InputError as refusal:
        await socket.close(DO_NOT_RECONNECT, str(refusal))
        return
    seat.pages += 1
    dismissal = asyncio.create_task(_close_when_released(socket, seat))
    try:
        with contextlib.suppress(WebSocketDisconnect):
            await socket.send_json({"visitor": seat.key, "forms": socket.app.state.forms})
            while (message := await socket.receive())["type"] == "websocket.receive":
                answer = await _answer(seat, message.get("text") or "")
                if not seat.released.is_set():
                    await socket.send_text(answer)
    finally:
        seat.pages -= 1
        dismissal.cancel()


async def _answer(seat: Seat, text: str) -> str:
    try:
        seat.count_message()
    except InputError as refusal:
        return json.dumps({"error": str(refusal)})
    return await seat.use(messages.answer, text, len(seat.room.seats))


async def _close_when_released(socket: WebSocket, seat: Seat) -> None:
    await seat.released.wait()
    with contextlib.suppress(WebSocketDisconnect):
        await socket.close(
            DO_NOT_RECONNECT, "You were away for a while, so the lab freed your seat."
        )


async def download(request: Request) -> Response:
    seat = _seat_of(request)
    async with seat.one_file():
        name, write = await seat.use(files.prepare, request.path_params["kind"])
        async with seat.room.downloads:
            content = await seat.room.in_thread(write)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="application/octet-stream", headers=headers)


async def upload(request: Request) -> Response:
    seat, content = _seat_of(request), bytearray()
    kind, name = request.path_params["kind"], request.query_params.get("name", "the file")[:100]
    megabytes = files.most_megabytes(kind, seat.room.limits)
    async with seat.one_file():
        async for chunk in request.stream():
            content += chunk
            if len(content) > megabytes * 10**6:
                raise InputError(f"In this lab, a {kind} file may be at most {megabytes} MB.")
        return JSONResponse(await seat.use(files.take, kind, name, bytes(content)))


def _seat_of(request: Request) -> Seat:
    seat = request.app.state.room.seats.get(request.query_params.get("visitor"))
    if seat is None:
        raise InputError("The lab has no seat for this page. Reload it.")
    seat.count_message()
    return seat


def refuse(_: Request, error: Exception) -> Response:
    return JSONResponse({"error": explain(error)}, 400)
