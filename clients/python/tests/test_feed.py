"""Due reviews and events, from the package and from the command line."""

import io
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from conftest import empty_course, run


@pytest.fixture(scope="module")
def practice(client, server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("files") / "practice"
    run("cogd", "simulate", "--learning", "--out", folder, "--students", "60")
    course = empty_course(client, server, "practice")
    course.update_settings(mastery_threshold=0.6)
    course.update_concepts(pd.read_csv(folder / "concepts.csv"))
    course.update_labels(pd.read_csv(folder / "labels.csv"))
    course.import_responses(pd.read_csv(folder / "responses.csv"))
    course.train()
    while course.events("now").catching_up:
        time.sleep(0.1)
    return course


def test_reviews_are_the_fade_times_of_mastered_concepts(practice, server):
    reviews = practice.due_reviews(at="2090-01-01")
    assert len(reviews) > 10 and reviews.due_time.is_monotonic_increasing
    student = reviews.student_id[0]
    mastered = practice.mastered(student).dropna(subset="fade_time").set_index("concept_id")
    own = practice.due_reviews(student, at="2090-01-01").set_index("concept_id")
    assert own.due_time.to_dict() == mastered.fade_time.to_dict()
    assert own.mastery_time.to_dict() == mastered.mastery_time.to_dict()

    printed = server.cli("reviews", "--course", practice.id, "--at", "2090-01-01")
    table = pd.read_csv(io.StringIO(printed), parse_dates=["due_time"])
    assert list(table.concept_id) == list(reviews.concept_id)
    assert list(table.due_time) == list(reviews.due_time.dt.floor("s"))


def test_events_go_on_from_their_cursor_and_can_be_awaited(practice, server):
    cursors, page = [], practice.events()
    while len(page.rows) > 0:
        cursors += list(page.rows.cursor)
        page = practice.events(page.cursor)
    printed = pd.read_csv(io.StringIO(server.cli("events", "--course", practice.id)))
    assert list(printed.cursor) == cursors
    assert {"mastery_gained", "model_activated"} <= set(printed.kind)

    wait = ("--cursor", page.cursor, "--kind", "model_activated", "--wait", "2m")
    with ThreadPoolExecutor() as pool:
        from_package = pool.submit(practice.events, page.cursor, kinds="model_activated", wait=120)
        from_command = pool.submit(server.cli, "events", "--course", practice.id, *wait)
        version = practice.train(warm=True).model_version
    assert list(from_package.result().rows.model_version) == [version]
    assert list(pd.read_csv(io.StringIO(from_command.result())).model_version) == [version]
    with pytest.raises(ValueError, match="kind 'won' is not one of mastery_gained"):
        practice.events(kinds=["won"])
