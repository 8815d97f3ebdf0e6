"""Stops a process from reaching any host but loopback. On PYTHONPATH, it covers kernels and servers too."""

import ipaddress
import sys


def is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in (None, "", "localhost", b"localhost")


def refuse_other_hosts(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if not is_loopback(host):
        raise PermissionError(f"Tests may only reach loopback, not {host!r}.")


sys.addaudithook(refuse_other_hosts)
