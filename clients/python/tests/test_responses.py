"""Frames as people have them, event ids, and rows that are bad."""

import csv
import io
import pickle
import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pytest

import cogd
from cogd.v1.response_pb2 import ImportResponsesRequest, RecordResponsesRequest
from cogd.v1.response_pb2_grpc import ResponseServiceStub

NOON = datetime(2026, 3, 31, 12, tzinfo=UTC)


def answer(student="ann", exercise="e1", score=1, **more):
    return {"student_id": student, "exercise_id": exercise, "score": score, **more}


def stored(course, *columns):
    return [tuple(row[name] for name in columns) for row in course.with_records().responses()]


def counts(report):
    return report.accepted, report.duplicate, len(report.rejected)


def test_every_way_of_typing_one_log_gives_the_same_responses(course):
    log = pd.DataFrame(
        {
            "student_id": ["7", "8"],
            "exercise_id": ["10", "11"],
            "score": [1.0, 0.0],
            "occurred_at": [NOON, None],
        }
    )
    assert counts(course.import_responses(log)) == (2, 0, 0)
    assert stored(course, *log) == [("7", "10", 1, NOON), ("8", "11", 0, None)]

    times = log.occurred_at
    for same in [
        log.astype({"student_id": int, "exercise_id": float, "score": bool}),
        log.astype({"student_id": "Int64", "exercise_id": "float32", "score": "boolean"}),
        log.astype({"student_id": int}).astype("category"),
        log.assign(score=[1, -0.0], max_score=np.nan, event_id=pd.NA, remark=[{}, [1, 2]]),
        log.assign(student_id=[Decimal("7.0"), np.int8(8)], score=["TRUE", np.False_]),
        log.assign(occurred_at=times.dt.tz_localize(None)),
        log.assign(occurred_at=times.dt.tz_convert("Asia/Tokyo")),
        log.assign(occurred_at=times.dt.as_unit("ns") + pd.Timedelta(999, "ns")),
        log.assign(occurred_at=["2026-03-31 14:00+02:00", ""]),
        log.assign(occurred_at=[NOON.timestamp(), np.nan]),
        log.assign(occurred_at=pd.array([1000 * int(NOON.timestamp()), None], dtype="Int64")),
        log.set_index(["student_id", "exercise_id"]),
        log.rename(columns=str.upper),
        log.to_dict("records"),
        [answer(7, 10, True, occurred_at=np.datetime64("2026-03-31T12")), answer(8, 11, 0)],
        csv.DictReader(io.StringIO(log.to_csv())),
    ]:
        assert counts(course.import_responses(same)) == (0, 2, 0), same


def test_narrow_floats_uuids_dates_and_awkward_ids_keep_their_meaning(course):
    ids = [UUID(int=1), " 007", "=1+1 <b>\u00e9\n", Decimal("1.10"), 2**63 + 1]
    log = pd.DataFrame([answer(each, score=0.1, occurred_at=date(1971, 1, 2)) for each in ids])
    course.import_responses(log.astype({"score": "float32"}))
    assert set(stored(course, "student_id", "score", "occurred_at")) == {
        (str(each), 0.1, datetime(1971, 1, 2, tzinfo=UTC)) for each in ids
    }
    as_categories = log.astype({"score": "float32"}).astype({"score": "category"})
    assert counts(course.import_responses(as_categories)) == (0, 5, 0)


def test_repeated_attempts_all_count_and_a_longer_log_adds_only_its_end(course, tmp_path):
    log = pd.DataFrame([answer(score=score) for score in (0, 0, 1, 0, 1, 1)])
    assert counts(course.import_responses(log[:3])) == (3, 0, 0)
    log.to_csv(tmp_path / "log.csv")
    with pd.read_csv(tmp_path / "log.csv", chunksize=1) as chunks:
        assert counts(course.import_responses(chunks)) == (3, 3, 0)
    assert list(course.responses().score) == list(log.score)


def test_a_concept_is_the_same_whichever_type_its_chunk_gives_it(course):
    log = "student_id,exercise_id,score,concept_id\nann,e1,0,5\nann,e2,1,6\nann,e1,0,5\nann,e3,1,\n"
    with pd.read_csv(io.StringIO(log), chunksize=2) as chunks:
        assert counts(course.import_responses(chunks)) == (4, 0, 0)
    blanks = [answer("bob"), answer("bob", concept_id=None), answer("bob", concept_id="")]
    assert counts(course.import_responses(blanks)) == (3, 0, 0)
    assert counts(course.import_responses([answer("cy", concept_id=[5, 6])] * 2)) == (2, 0, 0)


def test_live_answers_without_a_time_are_always_new_and_those_with_one_match_an_import(course):
    for _ in range(2):
        assert counts(course.record_responses([answer(), answer()])) == (2, 0, 0)
    timed = [answer(occurred_at=NOON)]
    assert counts(course.record_responses(timed)) == (1, 0, 0)
    assert counts(course.import_responses(timed)) == (0, 1, 0)


@pytest.mark.parametrize("method", ["import_responses", "record_responses"])
def test_equal_rows_are_attempts_unless_their_concepts_or_order_ids_say_otherwise(
    course, caplog, method
):
    send = getattr(course, method)
    dated = [answer(score=score, occurred_at="2026-03-31") for score in (0, 0, 0, 1)]
    assert counts(send(dated)) == (4, 0, 0)
    assert counts(send([answer("bob", occurred_at=NOON)] * 2)) == (2, 0, 0)
    by_concept = [answer(name, concept_id=k) for k in "xxy" for name in ("cy", "di")]
    assert counts(send(by_concept)) == (4, 2, 0)
    assert "row 4: the row repeats an earlier one" in caplog.text
    assert counts(send([answer("eve", order_id=n) for n in (2, 1, 2, None)])) == (3, 1, 0)


@pytest.mark.parametrize("method", ["import_responses", "record_responses"])
def test_one_students_equal_attempts_all_count_across_batches(course, method):
    log = [answer(occurred_at=NOON)] * 10_005
    assert counts(getattr(course, method)(log)) == (10_005, 0, 0)


def test_a_log_that_partly_equals_an_earlier_one_needs_overlap(course):
    course.import_responses([answer(score=0), answer(exercise="e2")])
    second = [answer(score=0), answer()]
    with pytest.raises(cogd.CallError, match='overlap="attempts"'):
        course.import_responses(second)
    assert course.info().response_count == 2
    course.import_responses(second, overlap="attempts")
    assert course.info().response_count == 4
    course.import_responses([answer(score=0), answer(exercise="e3")], overlap="copies")
    assert course.info().response_count == 5


def test_listed_responses_are_never_stored_again(course, client):
    def record(rows):
        request = RecordResponsesRequest(course_id=course.id, responses=rows)
        client.call(ResponseServiceStub(client.channel).RecordResponses, request)

    record([answer(), answer(), answer(occurred_at=NOON), answer(event_id="a")])
    course.record_responses([answer("bob")])
    course.import_responses([answer("cy")])
    assert counts(course.import_responses(course.responses())) == (0, 6, 0)

    # Nothing can identify a response that has neither an event id nor a time.
    request = ImportResponsesRequest(course_id=course.id, responses=[answer("di")])
    list(ResponseServiceStub(client.channel).ImportResponses(iter([request])))
    with pytest.raises(cogd.BadRowsError, match="row 6: score_revision needs the event_id"):
        course.import_responses(course.responses())
    assert course.info().response_count == 7


def test_local_times_are_read_in_the_given_zone(course, server):
    times = ["2026-03-31 21:00", pd.Timestamp("2026-03-31 21:00"), "2026-03-31 12:00Z"]
    log = [answer(exercise=n, occurred_at=time) for n, time in enumerate([*times, "2026-04-01"])]
    course.import_responses(log, time_zone="Asia/Tokyo")
    assert stored(course, "occurred_at") == [(NOON,)] * 3 + [(NOON + timedelta(hours=12),)]

    with cogd.Client(server.address, time_zone="Europe/Berlin") as client:
        berlin = client.course(course.id)
        assert berlin.record_responses(
            [answer(exercise=0, occurred_at="2026-03-31 14:00")]
        ).duplicate
        for local in ("2026-03-29 02:30", pd.Timestamp("2025-10-26 02:30")):
            with pytest.raises(cogd.BadRowsError, match="skipped or repeated when Europe/Berlin"):
                berlin.import_responses([answer(occurred_at=local)])
    with pytest.raises(ValueError, match="time_zone 'CST' is not a name such as"):
        course.import_responses(log, time_zone="CST")


def test_order_id_gives_the_order(course):
    course.import_responses([answer(exercise=f"e{n}", order_id=str(n)) for n in (10, 9, 100)])
    assert stored(course, "exercise_id") == [("e9",), ("e10",), ("e100",)]


@pytest.mark.parametrize("extra", [None, "occurred_at", "order_id", "concept_id"])
def test_the_command_line_gives_a_random_log_the_same_event_ids(course, server, tmp_path, extra):
    draw = random.Random(extra or "")
    scores = [0, 1, 0.5, 1 / 3, 1e-4, 1e-3, 1.5e-7, 12, 10_000, 100_000, 120_000, 5e-324]
    cells = {
        "occurred_at": lambda: draw.choice(
            [None, NOON + timedelta(microseconds=draw.randrange(3)), NOON.replace(year=1975)]
        ),
        "order_id": lambda: draw.randrange(4),
        "concept_id": lambda: draw.choice(["x", "y", None]),
    }
    log = pd.DataFrame(
        answer(draw.choice(["ann", "\u674e"]), draw.choice("ab"), score, max_score=max(score, 1))
        | ({extra: cells[extra]()} if extra else {})
        for score in draw.choices(scores, k=400)
    )
    log.to_csv(tmp_path / "log.csv", index=False)
    server.cli("import", "--course", course.id, "--responses", tmp_path / "log.csv")
    by_command = stored(course, "event_id")
    assert len(by_command) > 100
    course.undo_import(1)

    assert course.import_responses(log).accepted == len(by_command)
    assert sorted(stored(course, "event_id")) == sorted(by_command)


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"score": np.nan}, "score is missing"),
        ({"score": "right"}, "score 'right' is not a number"),
        ({"score": np.inf}, "score inf is not a finite number"),
        ({"score": -1}, "score -1 is below 0"),
        ({"score": 7}, "score 7 is above max_score 1"),
        ({"score": 1.0000001}, "score 1.0000001 is above max_score 1;"),
        ({"student_id": "NULL"}, "student_id is missing"),
        ({"student_id": "NA"}, "student_id is missing"),
        ({"exercise_id": "\\N"}, "exercise_id is missing"),
        ({"exercise_id": 1.10}, "is a float with a fraction; read the column as text"),
        ({"occurred_at": "2999-01-01"}, "is in the future; .* give time_zone"),
        ({"max_score": 0}, "max_score 0 is not positive"),
        ({"student_id": pd.NA}, "student_id is missing"),
        ({"student_id": True}, "student_id True is neither text nor a number"),
        ({"student_id": 2.0**53}, "may have lost digits"),
        ({"student_id": np.float32(2**24)}, "may have lost digits"),
        ({"exercise_id": "x" * 20_000_000}, "is longer than 256 bytes"),
        ({"exercise_id": "\ud800"}, "is not valid Unicode"),
        ({"exercise_id": "a\0b"}, "has a NUL"),
        ({"occurred_at": "03/04/2026"}, "is not a time such as"),
        ({"occurred_at": 17}, "is not a Unix time"),
        ({"occurred_at": "0001-01-01T00:00+02:00"}, "is outside the years"),
        ({"score_revision": 1}, "needs the event_id"),
        ({"event_id": "a", "score_revision": 0.5}, "is not a whole number"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(course, cells, reason):
    with pytest.raises(cogd.BadRowsError, match=f"nothing was sent.*\n  row 1: .*{reason}"):
        course.import_responses([answer(), answer() | cells])
    assert course.info().watermark == 0


def test_skipped_rows_are_reported_by_position_and_index(course):
    log = pd.DataFrame([answer(), answer(score=None), answer(score=2)], index=["a", "b", "b"])
    report = course.import_responses(log, skip_bad_rows=True)
    assert counts(report) == (1, 0, 2)
    assert [remark.place for remark in report.rejected] == [(1, "b"), (2, "b")]
    assert str(report.rejected[0]) == "row 1 (index 'b'): score is missing"


def test_the_servers_remarks_on_a_later_batch_have_their_places(course):
    log = [answer(exercise=n, event_id=n) for n in range(10_003)]
    log[10_001]["event_id"] = 5
    log[10_002]["occurred_at"] = "1970-01-01"
    with pytest.raises(cogd.BadRowsError, match="all others are stored\n  row 10001: ") as caught:
        course.import_responses(log)
    report = pickle.loads(pickle.dumps(caught.value)).report
    assert counts(report) == (10_001, 0, 2)
    assert [remark.place.position for remark in report.rejected] == [10_001, 10_002]

    course.undo_import(report.import_id)
    assert course.info().response_count == 0


def test_a_table_of_the_wrong_shape_is_refused(course):
    log = pd.DataFrame({"user": ["ann"], "exercise_id": ["e1"], "score": [1]})
    for table in (log, log[:0], log.to_dict("records")):
        with pytest.raises(ValueError, match=r"no column student_id; .*: user, exercise_id, score"):
            course.import_responses(table, skip_bad_rows=True)
    with pytest.raises(ValueError, match="two columns named score"):
        course.import_responses(log.assign(Score=0))
    with pytest.raises(TypeError, match="this is a dict that holds a str"):
        course.import_responses(answer())


def test_an_unused_column_of_times_and_uncounted_attempts_get_warnings(client, caplog):
    course = client.ensure_course("first only", attempt_policy="first")
    course.import_responses([answer(timestamp=NOON)] * 30)
    assert "the column 'timestamp' is ignored" in caplog.text
    assert "course 'first only': " in caplog.text


def test_a_copy_follows_regrades_and_erasures(course):
    course.record_responses([answer(score=0), answer("bob")])
    first = course.changes()
    assert list(first.rows.kind) == ["recorded"] * 2

    course.import_responses(course.responses("ann").assign(score=1, score_revision=1))
    course.erase_student("bob")
    second = course.changes(first.watermark)
    id_of = dict(zip(first.rows.student_id, first.rows.response_id, strict=True))
    assert list(zip(second.rows.kind, second.rows.response_id, strict=True)) == [
        ("regraded", id_of["ann"]),
        ("erased", id_of["bob"]),
    ]
    assert stored(course, "student_id", "score") == [("ann", 1)]

    nothing = course.changes(second.watermark).rows
    assert nothing.empty and list(nothing) == list(first.rows)
    assert nothing.occurred_at.dtype == first.rows.answer_time.dtype == "datetime64[us, UTC]"
