"""Makes calls with a deadline, retries and clear errors."""

import copy
import logging
import os
import time
from collections.abc import Callable, Iterator
from datetime import UTC, tzinfo
from typing import Protocol, Self, TypeVar, cast

import grpc
from google.protobuf.message import Message
from google.rpc.error_details_pb2 import BadRequest, ErrorInfo
from grpc_status import rpc_status

from cogd.cells import to_zone
from cogd.channel import FilePath, open_channel
from cogd.errors import CallError
from cogd.retries import is_idempotent, is_long, may_retry, pauses

LARGEST_PAGE = 1000

log = logging.getLogger("cogd")


class _PageRequest(Protocol):
    page_size: int
    page_token: str


class _Page(Protocol):
    next_page_token: str


Reply = TypeVar("Reply")
Page = TypeVar("Page", bound=_Page)


class Connection:
    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        tls: bool | None = None,
        tls_ca: FilePath | None = None,
        tls_client_cert: FilePath | None = None,
        tls_client_key: FilePath | None = None,
        time_zone: str | tzinfo | None = None,
        timeout: float = 60,
        retry_for: float = 60,
    ) -> None:
        """`server` to `time_zone` default to the variables COGD_SERVER and so on.

        Each try of a call has `timeout` seconds. A call that is safe to repeat is tried again
        until `retry_for` seconds after its first failure.
        """
        self.server = server or os.environ.get("COGD_SERVER") or "127.0.0.1:50051"
        self.time_zone = to_zone(time_zone or os.environ.get("COGD_TIME_ZONE") or UTC)
        self.channel = open_channel(
            self.server, token, tls, tls_ca, tls_client_cert, tls_client_key, timeout
        )
        self.timeout = timeout
        self.retry_for = retry_for

    def call(
        self, method: Callable[..., Reply], request: Message, *, idempotent: bool | None = None
    ) -> Reply:
        """Calls a unary method of a stub. `idempotent` overrules whether it is safe to repeat."""
        waits = pauses(longest=4)
        last_try = None
        while True:
            try:
                reply = method(request, timeout=None if is_long(request) else self.timeout)
            except grpc.RpcError as failure:
                error = self._explain(cast(grpc.Call, failure))
            else:
                if getattr(reply, "catching_up", False):
                    log.warning("the exercises are still learning from recent responses")
                return reply
            is_first = last_try is None
            last_try = last_try or time.monotonic() + self.retry_for
            left = last_try - time.monotonic()
            is_safe = is_idempotent(request) if idempotent is None else idempotent
            if left <= 0 or not may_retry(error, is_safe):
                raise error
            if is_first:
                log.warning("%s; trying again for up to %g seconds", error, self.retry_for)
            time.sleep(min(next(waits), left))

    def pages(self, method: Callable[..., Page], request: _PageRequest) -> Iterator[Page]:
        """Calls a method that lists something, and yields the reply for each page."""
        request = copy.deepcopy(request)
        request.page_size = request.page_size or LARGEST_PAGE
        while True:
            page = self.call(method, cast(Message, request))
            yield page
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def close(self) -> None:
        self.channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _explain(self, call: grpc.Call) -> CallError:
        info, bad_request = ErrorInfo(), BadRequest()
        if status := rpc_status.from_call(call):
            for detail in status.details:
                detail.Unpack(info)
                detail.Unpack(bad_request)
        message = call.details()
        if call.code() == grpc.StatusCode.UNAVAILABLE and not info.reason:
            message = (
                f"no answer from {self.server}; is `cogd serve` running there, "
                f"and do the TLS settings fit it? ({message})"
            )
        elif call.code() == grpc.StatusCode.UNIMPLEMENTED:
            message = f"{self.server} lacks this method; is it older than this package?"
        trailers = {key: value for key, value in call.trailing_metadata() or ()}
        return CallError(
            f"{call.code().name}: {message}",
            call.code(),
            info.reason,
            next((violation.field for violation in bad_request.field_violations), ""),
            str(trailers.get("x-request-id", "")),
        )
