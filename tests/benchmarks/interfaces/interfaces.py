"""Each interface turns a job into work to time, or into None if it lacks the feature.

Requests of gRPC and HTTP are encoded beforehand, and their replies are parsed. The command line and
Python start from files, and end with CSV and with a frame.
"""

import http.client
import importlib
import json
import pkgutil
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.json_format import ParseDict
from google.protobuf.message_factory import GetMessageClass
from jobs import Job

import cogd
import cogd.v1
from server import COMMAND_SECONDS, Server

Work = Callable[[], object]
Interface = Callable[[Job, str], Work | None]  # The string is the course's id.


@cache
def _methods() -> dict[str, MethodDescriptor]:
    names = [each.name for each in pkgutil.iter_modules(cogd.v1.__path__)]
    modules = [importlib.import_module(f"cogd.v1.{n}") for n in names if n.endswith("_pb2")]
    services = [each for module in modules for each in module.DESCRIPTOR.services_by_name.values()]
    return {method.name: method for service in services for method in service.methods}


def _requests(job: Job, course_id: str) -> Iterator[tuple[str, MethodDescriptor, dict[str, Any]]]:
    for name, request in job.calls() if job.calls else ():
        method = _methods()[name]
        page = {"page_size": 1000} if "page_size" in method.input_type.fields_by_name else {}
        path = f"/{method.containing_service.full_name}/{name}"
        yield path, method, {"course_id": course_id, **page, **request}


def command_line(server: Server) -> Interface:
    def prepare(job: Job, course_id: str) -> Work | None:
        if not (words := job.command):
            return None
        has_output = "--format" in words or "--out" in words
        return lambda: server.run(course_id, words if has_output else [*words, "--format", "csv"])

    return prepare


def python(client: cogd.Client) -> Interface:
    def prepare(job: Job, course_id: str) -> Work | None:
        action = job.python
        return (lambda: action(client.course(course_id))) if action else None

    return prepare


def grpc(client: cogd.Client) -> Interface:
    def prepare(job: Job, course_id: str) -> Work | None:
        calls: list[tuple[Any, Any]] = []
        for path, method, request in _requests(job, course_id):
            kind, reply_kind = map(GetMessageClass, (method.input_type, method.output_type))
            stub = client.channel.unary_unary(path, kind.SerializeToString, reply_kind.FromString)
            calls.append((stub, ParseDict(request, kind())))

        def work() -> None:
            for stub, request in calls:
                while token := getattr(stub(request, COMMAND_SECONDS), "next_page_token", ""):
                    request.page_token = token

        return work if calls else None

    return prepare


def json_over_http(server: Server) -> Interface:
    def prepare(job: Job, course_id: str) -> Work | None:
        calls = [(path, each, json.dumps(each)) for path, _, each in _requests(job, course_id)]
        connection = http.client.HTTPConnection(server.http_address, timeout=COMMAND_SECONDS)

        def post(path: str, body: str) -> Any:
            connection.request("POST", path, body.encode(), {"Content-Type": "application/json"})
            reply = connection.getresponse()
            if reply.status != 200:
                raise RuntimeError(f"{path}: {reply.read().decode()}")
            return json.load(reply)

        def work() -> None:
            with closing(connection):
                for path, request, body in calls:
                    while token := post(path, body).get("nextPageToken"):
                        body = json.dumps({**request, "page_token": token})

        return work if calls else None

    return prepare
