"""Other people's proxy servers, on 127.0.0.1. Each context gives the port and a list of the clients that came."""

import asyncio
import sys
import sysconfig
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

import anyio
from anyio.abc import SocketAttribute
from anyio.from_thread import start_blocking_portal
from tiny_proxy import HttpProxyHandler, Socks5ProxyHandler


@contextmanager
def tunnel(scheme, user, password):
    handler = {"socks5": Socks5ProxyHandler, "http": HttpProxyHandler}[scheme](user, password)
    clients = []

    async def handle(stream):
        clients.append(stream)
        await handler.handle(stream)

    async def serve(task_status):
        async with await anyio.create_tcp_listener(local_host="127.0.0.1") as listener:
            task_status.started(listener.extra(SocketAttribute.local_port))
            await listener.serve(handle)

    with _running(serve) as port:
        yield port, clients


@contextmanager
def mtproto(key, telegram_port):
    """Only the script's handler runs, with loopback for every data centre: its `main` would dial the internet."""
    script, clients = ModuleType("mtprotoproxy"), []
    with patch.object(sys, "argv", ["mtprotoproxy", "0", key.hex()]):
        SourceFileLoader(script.__name__, str(Path(sysconfig.get_path("scripts"), "mtprotoproxy"))).exec_module(script)
        script.init_config()
    script.init_stats()
    script.config.MASK = False  # or it hands a client with the wrong secret on to a web site
    script.TG_DATACENTERS_V4, script.TG_DATACENTER_PORT = ["127.0.0.1"] * 5, telegram_port

    async def handle(reader, writer):
        clients.append(writer)
        await script.handle_client_wrapper(reader, writer)

    async def serve(task_status):
        server = await asyncio.start_server(handle, "127.0.0.1", 0)
        task_status.started(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    with _running(serve) as port:
        yield port, clients


@contextmanager
def _running(serve):
    with start_blocking_portal() as portal:
        task, port = portal.start_task(serve)
        try:
            yield port
        finally:
            task.cancel()
