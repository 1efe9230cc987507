"""Calls outlast a server's restart, and an import loses no response and doubles none."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import grpc
import pandas as pd
import pytest
from conftest import serving

import cogd

COLUMNS = ["student_id", "exercise_id", "score"]


@pytest.fixture(scope="module")
def victim():
    with serving("--no-worker") as server:
        yield server


def random_log(length):
    """Most rows repeat an attempt, and have no time that would tell them apart."""
    draw = random.Random(length)
    rows = [(draw.randrange(200), draw.randrange(20), draw.randrange(2)) for _ in range(length)]
    return pd.DataFrame(rows, columns=COLUMNS)


def assert_holds_exactly(course, log):
    def tally(frame):
        return Counter(frame[COLUMNS].astype(int).itertuples(index=False))

    assert tally(course.responses()) == tally(log)


class ReplyLoser(grpc.UnaryUnaryClientInterceptor, grpc.StreamStreamClientInterceptor):
    """Lets the second batch commit, and kills the server before the client learns of that."""

    def __init__(self, server):
        self.server = server
        self.restart = threading.Thread(target=server.start)
        self.batches = 0

    def lose(self, send, finish):
        self.batches += 1
        if self.batches != 2:
            return send()
        finish(send())
        self.server.kill()
        failure = send()
        assert failure.code() == grpc.StatusCode.UNAVAILABLE
        self.restart.start()
        return failure

    def intercept_unary_unary(self, proceed, call, request):
        if not call.method.endswith("/RecordResponses"):
            return proceed(call, request)
        return self.lose(lambda: proceed(call, request), lambda reply: reply.result())

    def intercept_stream_stream(self, proceed, call, requests):
        requests = list(requests)
        return self.lose(lambda: proceed(call, iter(requests)), list)


@pytest.mark.parametrize("method", ["import_responses", "record_responses"])
def test_a_batch_whose_reply_is_lost_counts_once(victim, method):
    log = random_log(10_500)
    loser = ReplyLoser(victim)
    with cogd.Client(victim.address) as client:
        client.channel = grpc.intercept_channel(client.channel, loser)
        course = client.ensure_course(method, attempt_policy="all")
        report = getattr(course, method)(log)
        loser.restart.join()
        assert (report.accepted, report.duplicate) == (10_000, 500)
        assert_holds_exactly(course, log)


def test_an_import_outlasts_kills_and_one_that_gave_up_can_be_repeated(victim):
    log = random_log(60_000)
    with (
        cogd.Client(victim.address) as patient,
        cogd.Client(victim.address, retry_for=0) as hasty,
        ThreadPoolExecutor() as pool,
    ):
        course = patient.ensure_course("killed", attempt_policy="all")

        def kill_after_a_batch(importing):
            before = course.info().response_count
            while course.info().response_count == before and not importing.done():
                time.sleep(0.005)
            victim.kill()

        importing = pool.submit(hasty.course("killed").import_responses, log)
        kill_after_a_batch(importing)
        with pytest.raises(cogd.CallError, match="Importing again is safe"):
            importing.result()
        victim.start()
        assert 0 < course.info().response_count < len(log)

        importing = pool.submit(course.import_responses, log)
        kill_after_a_batch(importing)
        assert not importing.done()
        victim.start()
        report = importing.result()
        assert report.accepted + report.duplicate == len(log)
        assert_holds_exactly(course, log)


def test_busy_callers_outlast_orderly_restarts(victim):
    is_over = threading.Event()
    with cogd.Client(victim.address) as client, ThreadPoolExecutor() as pool:
        course = client.ensure_course("busy")

        def keep_calling():
            while not is_over.is_set():
                course.info()

        for _ in range(3):
            is_over.clear()
            callers = [pool.submit(keep_calling) for _ in range(4)]
            try:
                course.info()
                victim.stop()
                victim.start()
            finally:
                is_over.set()
            for caller in callers:
                caller.result()


def test_waiting_for_a_job_can_time_out_and_outlasts_a_restart(victim):
    with cogd.Client(victim.address) as client, ThreadPoolExecutor() as pool:
        course = client.ensure_course("waiting")
        course.update_concepts([{"concept_id": "c"}])
        course.import_responses(random_log(10))
        with pytest.raises(TimeoutError, match="job 1 is still waiting"):
            course.train(timeout=0.1)

        victim.kill()
        waiting = pool.submit(course.wait_for, 1, timeout=120)
        victim.start()
        victim.cli("jobs", "cancel", "--course", "waiting", "--job-id", "1")
        with pytest.raises(cogd.TrainingError, match="job 1 ended as cancelled"):
            waiting.result()
