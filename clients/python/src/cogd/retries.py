"""Which calls may be sent again and when, and which have no deadline."""

import random
import re
from collections.abc import Iterator

from google.protobuf.message import Message
from grpc import StatusCode

from cogd.errors import CallError
from cogd.v1.platform_pb2 import RecordStatementsRequest
from cogd.v1.response_pb2 import ImportResponsesRequest, RecordResponsesRequest

# A request is named after its method. These verbs read, or set something to a given state.
IDEMPOTENT_VERBS = re.compile(
    "(Activate|BatchGet|Cancel|Check|Diagnose|Erase|Explain|Find|Finish|Get|List|Measure|Predict"
    "|Preview|Regrade|Reserve|Revoke|Score|Search|Select|Suggest|Undo|Update|Void)[A-Z]"
)

# Their work grows with the course and is all or nothing, so a deadline would stop it every time.
LONG_METHODS = (
    "ActivateModel",
    "DeleteCourse",
    "EraseStudent",
    "FinishImport",
    "ImportFile",
    "RegradeExercise",
    "UndoImport",
    "VoidResponses",
)

# After these, the call may have taken effect all the same. A server that is stopping cancels calls.
UNFINISHED = (StatusCode.UNAVAILABLE, StatusCode.DEADLINE_EXCEEDED, StatusCode.CANCELLED)


def is_idempotent(request: Message) -> bool:
    if isinstance(request, RecordResponsesRequest) and request.request_id:
        return True
    if isinstance(request, RecordStatementsRequest):
        return True
    if isinstance(request, ImportResponsesRequest) and request.HasField("log"):
        return True
    if isinstance(request, RecordResponsesRequest | ImportResponsesRequest):
        return all(response.event_id for response in request.responses)
    return IDEMPOTENT_VERBS.match(request.DESCRIPTOR.name) is not None


def is_long(request: Message) -> bool:
    return request.DESCRIPTOR.name.removesuffix("Request") in LONG_METHODS


def may_retry(error: CallError, idempotent: bool) -> bool:
    if error.reason == "OVERLOADED":  # The server refused the call before it did anything.
        return True
    return idempotent and error.code in UNFINISHED


def pauses(longest: float) -> Iterator[float]:
    """Seconds that double, with jitter so that clients do not all come back at once."""
    pause = 0.1
    while True:
        yield pause * random.uniform(0.5, 1)
        pause = min(2 * pause, longest)
