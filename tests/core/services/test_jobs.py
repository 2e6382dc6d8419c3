import threading

from core.services.background.jobs import JobKind, Jobs, State
from core.types import Refusal


def test_jobs_of_one_kind_take_turns_and_others_do_not_wait():
    jobs, began, go = Jobs(), threading.Event(), threading.Event()
    first = jobs.start(JobKind.IMPORT, lambda progress: began.set() or go.wait())
    began.wait()
    second, other = (
        jobs.start(JobKind.IMPORT, lambda progress: 2),
        jobs.start(JobKind.BACKUP, lambda progress: 3),
    )
    other.wait()
    assert (first.state, second.state, other.result) == (State.RUNNING, State.WAITING, 3)
    go.set()
    second.wait()
    assert (jobs.latest(JobKind.IMPORT).result, jobs.get(first.id).state) == (2, State.DONE)


def test_only_a_refusal_is_quoted(caplog):
    def refuse(progress):
        raise Refusal("No such file.")

    secret, jobs = "private-id", Jobs()
    refused, broken = (
        jobs.start(JobKind.IMPORT, refuse),
        jobs.start(JobKind.BACKUP, lambda progress: int(secret)),
    )
    assert refused.wait() and broken.wait()
    assert (refused.state, refused.error, broken.state) == (
        State.FAILED,
        "No such file.",
        State.FAILED,
    )
    assert secret not in broken.error + caplog.text


def test_stopping_ends_work_at_its_next_report():
    def endless(progress):
        while True:
            progress("Working", 0, 0)

    jobs = Jobs()
    job = jobs.start(JobKind.TRAINING, endless)
    jobs.stop()
    assert job.state is State.CANCELLED
