"""Fail any connection or name look-up that is not for loopback, before it reaches the network."""

import ipaddress
import sys


class LeftLoopback(BaseException):
    """Not an Exception, so that no retry loop can swallow it."""


def check_host(host):
    if isinstance(host, bytes):
        host = host.decode()
    try:
        allowed = host in (None, "", "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        allowed = False
    if not allowed:
        raise LeftLoopback(f"a test tried to reach {host}")


def watch_sockets(event, args):
    if event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        check_host(args[1][0])
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        check_host(args[0])


def forbid_other_hosts():
    sys.addaudithook(watch_sockets)


if __name__ == "sitecustomize":
    forbid_other_hosts()
