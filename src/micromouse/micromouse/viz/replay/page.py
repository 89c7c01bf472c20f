"""A recording, or two to compare, as one web page that needs no other file."""

import math
from pathlib import Path

from micromouse import outputs
from micromouse.contest.gaps import body_outline
from micromouse.contest.race import Phase
from micromouse.errors import InputError
from micromouse.recording.recording import Event, EventKind, Recording
from micromouse.viz.replay.channels import drive_channels, mapper_channels, pack
from micromouse.viz.replay.totals import race_totals, totals
from micromouse.viz.web.page import assemble


def write_replay(path: Path, recording: Recording, again: Recording | None = None) -> None:
    outputs.write(path, replay_html(recording, again))


def replay_html(
    recording: Recording, again: Recording | None = None, name: str = "run again"
) -> str:
    """`again` is the recording with the mapper `name` run over it, to be shown beside it."""
    drive, subtitle = drive_channels(recording), recording.setup.note
    shown = [(name, again), ("recorded", recording)] if again else [("", recording)]
    runs = [
        _run(name, one, recording) | pack(mapper_channels(one, drive)) | {"totals": totals(one)}
        for name, one in shown
    ]
    if again:
        subtitle = "; ".join(filter(None, (subtitle, f"mapped again by {name}")))
    return _page(recording, recording.setup.title, subtitle, {"runs": runs, "drive": pack(drive)})


def comparison_html(races: dict[str, Recording]) -> str:
    """Two races in one maze, by their names."""
    (one, first), (other, second) = races.items()
    mazes = [race.setup.true_maze for race in (first, second)]
    if (
        first.course.lattice.shape != second.course.lattice.shape
        or not math.isclose(first.setup.robot.cell, second.setup.robot.cell, rel_tol=0.05)
        or (mazes[0] and mazes[1] and (mazes[0].lattice != mazes[1].lattice).any())
    ):
        raise InputError(f"{one} and {other} are races in different mazes: replay each by itself")
    runs = []
    for name, race in races.items():
        drive, words = drive_channels(race), race_totals(race) | totals(race)
        channels = pack(drive | mapper_channels(race, drive))
        runs.append(_run(name, race, race) | channels | {"totals": words})
    return _page(first, f"{one} and {other}", _differences(races), {"runs": runs})


def _differences(races: dict[str, Recording]) -> str:
    """What the races share, and then what is particular to each."""
    notes = {name: [race.setup.title, *race.setup.note.split(", ")] for name, race in races.items()}
    first, second = notes.values()
    shared = [part for part in first if part in second]
    own = {name: [part for part in parts if part not in shared] for name, parts in notes.items()}
    texts = [f"{name}: {', '.join(parts)}" for name, parts in own.items() if any(parts)]
    return "; ".join(filter(None, [", ".join(filter(None, shared)), *texts]))


def _page(recording: Recording, title: str, subtitle: str, data: dict[str, object]) -> str:
    size = {"width": recording.course.width, "height": recording.course.height}
    return assemble(Path(__file__).parent, title, subtitle, size | data)


def _run(name: str, recording: Recording, driven: Recording) -> dict[str, object]:
    """A failure is that of the race as it was `driven`, whatever another mapper makes of it."""
    robot, failure = recording.setup.robot, driven.failure
    return {
        "name": name,
        "start": recording.course.start,
        "goals": recording.course.goals,
        "cell": robot.cell,
        "wall": robot.wall,
        "outline": body_outline(robot).round(5).tolist(),
        "sensors": [
            {name: getattr(sensor, name) for name in ("name", "x", "y", "yaw", "beam", "max_range")}
            for sensor in robot.sensors
        ],
        "events": [
            {"time": event.time, "kind": event.kind.value, "text": event.text}
            for event in _events(recording)
        ],
        "failure": failure
        and {
            "time": failure.time_s,
            "wall": failure.wall_index,
            "message": driven.failure_message,
            "lines": failure.in_words(),
        },
    }


def _events(recording: Recording) -> list[Event]:
    """A speed run is put where the robot sets off, and not where it begins to turn and wait."""
    events: list[Event] = []
    end = math.inf
    for event in reversed(recording.events):
        if event.kind is EventKind.PHASE and event.text == Phase.SPEED_RUN.value:
            plans = [plan for time, plan in recording.plans if event.time - 1e-6 <= time < end]
            start = max(plans, key=lambda plan: plan.v.max()).t[0] if plans else event.time
            event = event._replace(time=float(start)) if event.time < start < end else event
        if event.kind in (EventKind.PHASE, EventKind.CONTACT, EventKind.FAILED):
            end = event.time
        events.insert(0, event)
    return sorted(events, key=lambda event: event.time)
