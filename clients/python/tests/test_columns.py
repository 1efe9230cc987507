"""Whole columns give what their rows give one by one."""

import random
from datetime import UTC, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from cogd.batches import MAX_BYTES, MAX_ROWS
from cogd.fields import add_messages, cut, field_batches
from cogd.responses import read_log
from cogd.results import MESSAGES_AT_ONCE, tabulate, to_frame_or_records, to_records
from cogd.v1.exercise_pb2 import Exercise
from cogd.v1.response_pb2 import RecordResponsesRequest, StoredResponse

ZONE = ZoneInfo("Europe/Berlin")
IDS = ["a", "1", 1, 1.0, True, Decimal("1.10"), Decimal("1.1"), 1.1, np.float32(3), "NA", None, [1]]
NUMBERS = [0, 1, True, -0.0, 0.5, np.float32(0.1), float(np.float32(0.1)), "0.5", 2, -1, np.nan, ""]
TIMES = [
    "2026-03-31",
    "2026-03-31 14:00",
    "2026-03-29 02:30",
    1.7e9,
    datetime(1969, 7, 20, 1, 2, 3, 4, UTC),
    "2999-01-01",
    pd.NaT,
]
CELLS = {"student_id": IDS, "exercise_id": IDS, "score": NUMBERS}
OPTIONAL_CELLS = {"max_score": NUMBERS, "occurred_at": TIMES, "event_id": IDS}


def outcomes(table):
    """Each row's response or fault, by its position."""
    log = read_log(table, ZONE)
    request = RecordResponsesRequest()
    add_messages(request.responses, log.fields)
    faults = {remark.place.position: remark.reason for remark in log.table.bad()}
    return dict(zip(log.positions, request.responses, strict=True)) | faults


@pytest.mark.parametrize("seed", range(3))
def test_a_row_is_read_alike_whatever_the_other_rows_are(seed):
    draw = random.Random(seed)
    kinds = set()
    for _ in range(100):
        pools = {name: draw.sample(cells, 3) for name, cells in (CELLS | OPTIONAL_CELLS).items()}
        rows = [
            {
                name: draw.choice(pools[name])
                for name in pools
                if name in CELLS or draw.random() < 0.5
            }
            for _ in range(20)
        ]
        alone = {position: outcomes([row])[0] for position, row in enumerate(rows)}
        assert outcomes(rows) == alone
        frame = pd.DataFrame(rows, dtype=object)
        assert outcomes([frame[:7], frame[7:]]) == alone
        kinds.update(map(type, alone.values()))
    assert len(kinds) == 2


def test_batches_hold_every_row_once_and_are_within_the_limits():
    ids = ["a"] * 12_000 + ["\u674e" * 85] * 9000
    fields = {"student_id": ids, "exercise_id": ids, "score": [1.0] * len(ids)}
    sent = []
    for batch in field_batches(fields):
        request = RecordResponsesRequest()
        add_messages(request.responses, cut(fields, batch))
        assert request.ByteSize() <= MAX_BYTES and len(request.responses) <= MAX_ROWS
        sent += [response.student_id for response in request.responses]
    assert sent == ids


def test_results_tell_a_zero_from_no_value():
    zeros = StoredResponse(response={"score": 0, "occurred_at": {}})
    early = StoredResponse(response={"score": 1, "occurred_at": {"seconds": -1, "nanos": 1999}})
    messages = [zeros, StoredResponse(), early] * MESSAGES_AT_ONCE
    times = [datetime(1970, 1, 1, tzinfo=UTC), None, datetime(1969, 12, 31, 23, 59, 59, 1, UTC)]
    result = tabulate(StoredResponse, messages)
    found = [(row["score"], row["occurred_at"]) for row in to_records(result)]
    assert found == list(zip([0, None, 1], times, strict=True)) * MESSAGES_AT_ONCE
    frame = to_frame_or_records(result)
    pd.testing.assert_series_equal(frame.score[:3], pd.Series([0, None, 1.0], name="score"))
    assert list(frame.occurred_at[:3]) == [times[0], pd.NaT, times[2]]


def test_each_item_of_a_list_gets_a_row_of_its_own_and_an_empty_list_gets_one():
    concepts = [{"concept_id": "x", "source": "SOURCE_GIVEN"}, {"concept_id": "y"}]
    exercises = [
        Exercise(exercise_id="a", concepts=concepts, ruled_out_concept_ids=["z"]),
        Exercise(exercise_id="b"),
    ]
    rows = to_records(tabulate(Exercise, exercises, row_for_each="concepts", without="record"))
    rows[0]["ruled_out_concept_ids"].append("mine")
    names = ("exercise_id", "concept_id", "source", "ruled_out_concept_ids")
    assert [tuple(row[name] for name in names) for row in rows] == [
        ("a", "x", "given", ["z", "mine"]),
        ("a", "y", None, ["z"]),
        ("b", None, None, []),
    ]
