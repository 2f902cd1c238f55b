"""Starting the lab: where it listens, and the links that lead to it."""

import ipaddress
import os
import secrets
import socket
import sys
from collections.abc import Sequence

import psutil
import uvicorn

from qlearnlab.errors import InputError
from qlearnlab.lab.server import make_app
from qlearnlab.lab.setups import RunFactory

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"
USUAL_PORTS = (*range(8765, 8775), 0)


class Lab:
    """A server that is listening already, and answers once it is `run`."""

    def __init__(
        self, factory: RunFactory, listener: socket.socket, addresses: Sequence[str] = ()
    ) -> None:
        """`addresses` are those by which a class may reach this computer."""
        self.listener, self.port, self.token = listener, listener.getsockname()[1], _new_token()
        self.link, *self.class_links = (
            f"http://{address}:{self.port}/?token={self.token}"
            for address in (LOOPBACK, *addresses)
        )
        hosts = {LOOPBACK, "localhost", *addresses}
        self.app = make_app(factory, self.token, hosts, next(iter(self.class_links), None))
        config = uvicorn.Config(
            self.app,
            ws="websockets-sansio",
            ws_max_size=factory.limits.message_bytes,
            ws_per_message_deflate=False,
            proxy_headers=False,
            log_level="error",
            timeout_graceful_shutdown=1,
        )
        self.server = uvicorn.Server(config)

    def run(self) -> None:
        sys.setswitchinterval(0.001)  # An answer should not wait 5 ms, many times, for the GIL.
        with self.listener:
            self.server.run([self.listener])


def listen(address: str, port: int | None) -> socket.socket:
    """A socket on this port, or else on the first of the usual ones that is free."""
    for candidate in USUAL_PORTS if port is None else (port,):
        try:
            return socket.create_server((address, candidate))
        except OSError as error:
            reason = os.strerror(error.errno or 0)
    raise InputError(f"Cannot listen on port {candidate}: {reason}. Choose another with --port.")


def network_addresses() -> list[str]:
    """This computer's addresses, read from its own interfaces. Nothing is sent or looked up."""
    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    found = [
        ipaddress.IPv4Address(each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family == socket.AF_INET
    ]
    return [str(each) for each in found if not (each.is_loopback or each.is_link_local)]


def _new_token() -> str:
    return secrets.token_hex(8)  # Short enough to copy from a projector
