"""The client of cogd, a service for cognitive diagnosis. `cogd.v1` has the gRPC stubs."""

from cogd.client import Client
from cogd.course import Changes, Course, Events, GroupSummary
from cogd.errors import BadRowsError, CallError, Error, TrainingError
from cogd.exams import Exposures, Precision
from cogd.reports import Place, Remark, Report

__all__ = [
    "BadRowsError",
    "CallError",
    "Changes",
    "Client",
    "Course",
    "Error",
    "Events",
    "Exposures",
    "GroupSummary",
    "Place",
    "Precision",
    "Remark",
    "Report",
    "TrainingError",
]
