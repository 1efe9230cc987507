"""Sends a CSV file's responses with tincan, as Open edX does: singly and in batches.

usage: send_statements.py ENDPOINT TOKEN FILE. It prints a line for each batch that has arrived.
"""

import csv
import sys
import time
import uuid
from http.client import HTTPException

from tincan import RemoteLRS, Statement

SINGLES = 200
BATCH = 100

endpoint, token, path = sys.argv[1:]
store = RemoteLRS(endpoint=endpoint, username="any", password=token)


def statement_of(number, row):
    return Statement(
        id=uuid.uuid5(uuid.NAMESPACE_URL, str(number)),
        actor={"account": {"name": row["student_id"], "home_page": "https://lms.example"}},
        verb={"id": "https://w3id.org/xapi/acrossx/verbs/evaluated"},
        object={"object_type": "Activity", "id": row["exercise_id"]},
        result={"score": {"raw": float(row["score"]), "max": 1}},
        timestamp=row["occurred_at"],
    )


def deliver(send, statements):
    for _ in range(600):
        try:
            if send(statements).success:
                return
        except (OSError, HTTPException):
            pass
        time.sleep(0.1)
    sys.exit("the server has not come back")


with open(path) as file:
    rows = list(enumerate(csv.DictReader(file)))
assert store.about().success
for row in rows[:SINGLES]:
    deliver(store.save_statement, statement_of(*row))
for start in range(SINGLES, len(rows), BATCH):
    deliver(store.save_statements, [statement_of(*row) for row in rows[start : start + BATCH]])
    print(start, flush=True)
