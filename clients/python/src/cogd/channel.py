"""Opens a gRPC channel with TLS and a token, as the command line does."""

import os
import re
from pathlib import Path
from typing import Any

import grpc

FilePath = str | os.PathLike[str]


def _options(timeout: float) -> list[tuple[str, int]]:
    # A connection that has gone silent is replaced after three intervals.
    interval_ms = int(1000 * min(max(timeout / 6, 1), 10))
    return [
        ("grpc.max_receive_message_length", -1),
        # gRPC's own pause grows to two minutes, which would hide that a server is back.
        ("grpc.max_reconnect_backoff_ms", 2000),
        ("grpc.keepalive_time_ms", interval_ms),
        ("grpc.keepalive_timeout_ms", 2 * interval_ms),
        ("grpc.http2.ping_timeout_ms", 2 * interval_ms),
        # By default gRPC stops pinging in a call that sends nothing.
        ("grpc.http2.max_pings_without_data", 0),
    ]


class _CallWithToken(grpc.ClientCallDetails):
    def __init__(self, call: grpc.ClientCallDetails, token: str) -> None:
        self.method = call.method
        self.timeout = call.timeout
        self.metadata = (*(call.metadata or ()), ("authorization", f"Bearer {token}"))
        self.credentials = call.credentials
        self.wait_for_ready = call.wait_for_ready
        self.compression = call.compression


# gRPC's own call credentials work only under TLS, and a loopback server may have tokens without it.
class _TokenSender(
    grpc.UnaryUnaryClientInterceptor,
    grpc.UnaryStreamClientInterceptor,
    grpc.StreamStreamClientInterceptor,
):
    def __init__(self, token: str) -> None:
        self._token = token

    def _send(self, *arguments: Any, **_: Any) -> Any:
        proceed, call, request = arguments
        return proceed(_CallWithToken(call, self._token), request)

    intercept_unary_unary = intercept_unary_stream = intercept_stream_stream = _send


def _read_pem(path: FilePath | None, variable: str) -> bytes | None:
    if not (path := path or os.environ.get(variable)):
        return None
    pem = Path(path).read_bytes()
    if b"-----BEGIN " not in pem:
        raise ValueError(f"{path} is not in PEM")
    return pem


def _read_switch(variable: str) -> bool:
    word = os.environ.get(variable, "").lower()
    if word in ("1", "true", "yes", "on"):
        return True
    if word in ("", "0", "false", "no", "off"):
        return False
    raise ValueError(f"{variable} is {word!r}; set it to true or false")


def open_channel(
    server: str,
    token: str | None,
    tls: bool | None,
    tls_ca: FilePath | None,
    tls_client_cert: FilePath | None,
    tls_client_key: FilePath | None,
    timeout: float,
) -> grpc.Channel:
    if re.match("https?://", server):
        raise ValueError(f"the server is {server!r}; give its gRPC address, as HOST:PORT")
    token = (os.environ.get("COGD_TOKEN", "") if token is None else token).strip()
    if not re.fullmatch("[!-~]*", token):
        raise ValueError("the token is not one that `cogd tokens create` prints")
    authority = _read_pem(tls_ca, "COGD_TLS_CA")
    certificate = _read_pem(tls_client_cert, "COGD_TLS_CLIENT_CERT")
    key = _read_pem(tls_client_key, "COGD_TLS_CLIENT_KEY")
    if (certificate is None) != (key is None):
        raise ValueError("tls_client_cert and tls_client_key need each other")

    if (_read_switch("COGD_TLS") if tls is None else tls) or authority or certificate:
        credentials = grpc.ssl_channel_credentials(authority, key, certificate)
        channel = grpc.secure_channel(server, credentials, _options(timeout))
    else:
        channel = grpc.insecure_channel(server, _options(timeout))
    return grpc.intercept_channel(channel, _TokenSender(token)) if token else channel
