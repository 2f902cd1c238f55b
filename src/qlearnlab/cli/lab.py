import threading
import webbrowser
from typing import Annotated

from cyclopts import Parameter

from qlearnlab.base.declared import Whole
from qlearnlab.errors import InputError


def lab(
    *,
    port: Annotated[int | None, Parameter(help="By default 8765, or the next free one.")] = None,
    no_browser: Annotated[bool, Parameter(help="Only print the link.", show_default=False)] = False,
    share: Annotated[
        bool, Parameter(help="Let a class on your network join with a link.", show_default=False)
    ] = False,
    plugin: Annotated[
        str | None, Parameter(help="A Python file of Snake sensors, to list under Design.")
    ] = None,
) -> None:
    from qlearnlab.lab import launch, limits
    from qlearnlab.lab.session import warm_up
    from qlearnlab.lab.setups import RunFactory

    if port is not None:
        Whole(0, 65535).check("--port", port)
    factory = RunFactory(limits.SHARED if share else limits.ALONE, plugin)
    addresses = launch.network_addresses() if share else []
    if share and not addresses:
        raise InputError("--share needs a network, and this computer is on none.")
    listener = launch.listen(launch.EVERYWHERE if share else launch.LOOPBACK, port)
    opened = launch.Lab(factory, listener, addresses)

    print(f"The lab is open at {opened.link}")
    for link in opened.class_links:
        print(f"Your class joins at {link}")
    print("Press Ctrl-C to close it.", flush=True)
    threading.Thread(target=warm_up, args=[factory], daemon=True).start()
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=[opened.link], daemon=True).start()
    opened.run()
