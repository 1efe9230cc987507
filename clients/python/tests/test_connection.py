"""TLS, tokens, errors, and which calls are tried again."""

import importlib
import pkgutil
import select
import socket
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from conftest import run, serving
from google.protobuf.message_factory import GetMessageClass

import cogd
import cogd.v1
from cogd.retries import is_idempotent
from cogd.v1.course_pb2 import CreateCourseRequest, ListCoursesRequest
from cogd.v1.course_pb2_grpc import CourseServiceStub
from cogd.v1.response_pb2 import RecordResponsesRequest
from cogd.v1.response_pb2_grpc import ResponseServiceStub
from cogd.v1.training_pb2 import WatchJobRequest
from cogd.v1.training_pb2_grpc import TrainingServiceStub

ANSWER = {"student_id": "ann", "exercise_id": "e1", "score": 1}


def test_mutual_tls_and_tokens_come_from_arguments_or_the_environment(tmp_path, monkeypatch):
    cert, key = tmp_path / "cert", tmp_path / "key"
    kind = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=cogd -addext"
    run(
        "openssl", "req", *kind.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert
    )
    flags = ["--tls-cert", cert, "--tls-key", key, "--tls-client-ca", cert, "--require-tokens"]
    with serving(*flags) as server:
        create = ["cogd", "tokens", "create", "--data-dir", server.folder / "data", "--all-courses"]
        admin, write = (run(*create, "--role", role) for role in ("admin", "write"))
        server.stop()  # A new server knows the tokens at once, however slow the machine is.
        server.start()
        tls = {"tls_ca": cert, "tls_client_cert": cert, "tls_client_key": key}
        for settings, complaint in [
            ({}, "do the TLS settings fit it"),
            ({"tls": True}, "do the TLS settings fit it"),
            (tls, "UNAUTHENTICATED"),
            (tls | {"token": write}, "PERMISSION_DENIED"),
        ]:
            with pytest.raises(cogd.CallError, match=complaint):
                cogd.Client(server.address, retry_for=0, **settings).ensure_course("c")
        cogd.Client(server.address, token=admin, **tls).ensure_course("c")

        for name, value in (tls | {"server": server.address, "token": write}).items():
            monkeypatch.setenv(f"COGD_{name.upper()}", str(value))
        with cogd.Client() as client:
            assert client.ensure_course("c").import_responses([ANSWER]).accepted == 1
            watch = TrainingServiceStub(client.channel).WatchJob
            assert watch(WatchJobRequest(course_id="c", job_id=9)).code().name == "NOT_FOUND"


@pytest.mark.parametrize(
    ("variable", "value", "complaint"),
    [
        ("COGD_TOKEN", "two\nlines", "the token is not one"),
        ("COGD_TIME_ZONE", "Asia", "is not a name such as"),
        ("COGD_TLS", "perhaps", "set it to true or false"),
        ("COGD_TLS_CA", __file__, "is not in PEM"),
        ("COGD_SERVER", "http://127.0.0.1", "as HOST:PORT"),
    ],
)
def test_bad_settings_are_refused(monkeypatch, variable, value, complaint):
    monkeypatch.setenv(variable, value)
    with pytest.raises(ValueError, match=complaint):
        cogd.Client()


def test_an_error_has_the_servers_details_and_is_not_retried(course, client, caplog):
    with pytest.raises(cogd.CallError, match="FAILED_PRECONDITION") as caught:
        course.proficiency("ann")
    assert caught.value.code == grpc.StatusCode.FAILED_PRECONDITION
    assert caught.value.reason == "NO_MODEL"
    assert caught.value.request_id
    with pytest.raises(cogd.CallError) as caught:
        client.course("x" * 300).info()
    assert caught.value.field == "course_id"
    with pytest.raises(cogd.Error, match="exists with the attempt policy all"):
        client.ensure_course(course.id, attempt_policy="best")
    assert "trying again" not in caplog.text


def test_a_method_that_the_server_lacks_is_explained(client):
    newer = client.channel.unary_unary("/cogd.v1.CourseService/Newer", lambda _: b"")
    with pytest.raises(cogd.CallError, match="is it older than this package"):
        client.call(newer, ListCoursesRequest())


def test_the_calls_that_are_not_repeated_are_known():
    unsafe = set()
    for module in pkgutil.iter_modules(cogd.v1.__path__, "cogd.v1."):
        if module.name.endswith("_pb2"):
            services = importlib.import_module(module.name).DESCRIPTOR.services_by_name.values()
            for method in (method for service in services for method in service.methods):
                if not is_idempotent(GetMessageClass(method.input_type)()):
                    unsafe.add(method.name)
    assert unsafe >= {"CreateCourse", "DeleteCourse", "CreateImport", "StartTraining"}
    assert not unsafe & {"GetCourse", "ListResponses", "Diagnose", "UpdateLabels"}


@pytest.mark.parametrize(("event_id", "is_retried"), [("a", True), ("", False)])
def test_responses_are_sent_again_only_with_event_ids(event_id, is_retried):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        client = cogd.Client(f"127.0.0.1:{unanswered.getsockname()[1]}", retry_for=0.5)
        tries = []

        def record(request, timeout):
            tries.append(request)
            return ResponseServiceStub(client.channel).RecordResponses(request, timeout=timeout)

        request = RecordResponsesRequest(responses=[ANSWER | {"event_id": event_id}])
        with pytest.raises(cogd.CallError, match="is `cogd serve` running there"):
            client.call(record, request)
    assert 2 <= len(tries) <= 5 if is_retried else len(tries) == 1


class Relay(socketserver.BaseRequestHandler):
    """Passes a connection on until it is taken off the list, and then drops all that it gets."""

    def handle(self):
        self.server.working.append(self)
        with socket.create_connection(self.server.target) as target:
            other = {self.request: target, target: self.request}
            while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                if self in self.server.working:
                    other[source].sendall(data)


def test_a_connection_that_goes_silent_is_replaced(server, course):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads, relay.working, relay.target = True, [], server.address.split(":")
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        with cogd.Client(f"127.0.0.1:{relay.server_address[1]}", timeout=2, retry_for=20) as client:
            client.course(course.id).info()
            relay.working.clear()
            assert client.course(course.id).record_responses([ANSWER]).accepted == 1
        relay.shutdown()


def test_any_call_waits_out_an_overload(caplog):
    with serving("--max-calls", "1", "--no-worker") as server, ThreadPoolExecutor(8) as pool:
        client = cogd.Client(server.address)
        course = client.ensure_course("c")
        method = ResponseServiceStub(client.channel).RecordResponses
        request = RecordResponsesRequest(course_id="c", responses=[ANSWER] * 500)
        list(pool.map(lambda _: client.call(method, request), range(16)))
        assert "RESOURCE_EXHAUSTED" in caplog.text
        assert course.info().response_count == 16 * 500


def test_pages_of_any_method_are_followed(client):
    courses = CourseServiceStub(client.channel)
    names = {f"paged-{number}" for number in range(5)}
    for name in names:
        client.call(courses.CreateCourse, CreateCourseRequest(course_id=name))
    request = ListCoursesRequest(page_size=2)
    pages = list(client.pages(courses.ListCourses, request))
    assert len(pages) >= 3
    assert names <= {course.course_id for page in pages for course in page.courses}
    assert not request.page_token
