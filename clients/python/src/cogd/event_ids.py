"""Derives event ids from what responses say, exactly as cli/files/made_event_ids.cc does."""

from base64 import urlsafe_b64encode
from collections import Counter
from decimal import Decimal
from functools import lru_cache

from xxhash import xxh3_128_digest

from cogd.v1.response_pb2 import Response


@lru_cache(maxsize=1024)
def _format(number: float) -> str:
    """As C++'s std::format: the fewest digits, in the shorter notation."""
    digits = Decimal(repr(number))
    mantissa, exponent = f"{digits:e}".split("e")
    fixed, mantissa = (
        text.rstrip("0").rstrip(".") if "." in text else text for text in (f"{digits:f}", mantissa)
    )
    return min(fixed, f"{mantissa}e{int(exponent):+03}", key=len)


def derive_event_id(response: Response, attempt: int = 0) -> str:
    """`attempt` counts earlier attempts with the same score, and matters only without a time."""
    timed = response.HasField("occurred_at")
    occasion = str(response.occurred_at.ToMicroseconds()) if timed else f"#{attempt}"
    scores = _format(response.score), _format(response.max_score)
    key = "\0".join([response.student_id, response.exercise_id, *scores, occasion])
    return "~" + urlsafe_b64encode(xxh3_128_digest(key.encode())).decode().rstrip("=")


class ImportIds:
    """Gives the rows of one table their ids. Rows that are one attempt get the same id."""

    def __init__(self) -> None:
        self._counts = Counter[tuple[str, str]]()
        self._attempt_of_order: dict[tuple[str, float], int] = {}

    def next(self, response: Response, order: float | None, concept_id: str) -> str:
        first = derive_event_id(response)
        if response.HasField("occurred_at"):
            return first
        if order is None:
            # In a log with a row for each concept, the nth row of each is the nth attempt.
            attempt = self._count(first, concept_id)
        elif (first, order) in self._attempt_of_order:
            attempt = self._attempt_of_order[first, order]
        else:
            attempt = self._attempt_of_order[first, order] = self._count(first, "")
        return derive_event_id(response, attempt) if attempt else first

    def _count(self, answer: str, concept_id: str) -> int:
        self._counts[answer, concept_id] += 1
        return self._counts[answer, concept_id] - 1
