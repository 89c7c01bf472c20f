"""Which of the letters in a maze mark its start and its goals."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from micromouse.maze.formats.text import LineError, remark
from micromouse.maze.walls import Cell

STARTS = "SAPMR@"  #: start, from A to B, player, mouse, robot
GOALS = "GEFB"  #: goal, end, finish
LONE_GOALS = "XTC$*"  #: several of one of these are more likely a route, traps or coins


class Mark(NamedTuple):
    letter: str
    line: int  #: from 0
    cell: Cell


def ends(marks: Sequence[Mark], others_are_text: bool = False) -> tuple[Cell | None, list[Cell]]:
    """The start and the goals, as far as they are marked. An ambiguous mark is refused by name.

    With `others_are_text`, S and G outrank other letters, and what else is in a cell does no harm
    unless it could be the missing start or goal.
    """
    counts = Counter(mark.letter.upper() for mark in marks)
    lone = "".join(letter for letter in LONE_GOALS if counts[letter] == 1)
    starts = _of_one_letter(marks, STARTS, "start", others_are_text)
    goals = _of_one_letter(marks, GOALS + lone, "goal", others_are_text)
    if len(starts) > 1:
        raise LineError(starts[1].line, f"a second start: a maze has one {starts[0].letter}")
    used = {mark.letter.upper() for mark in starts + goals}
    unused = [mark for mark in marks if mark.letter.upper() not in used]
    if others_are_text:
        unused = [m for m in unused if m.letter.isalpha() and counts[m.letter.upper()] == 1]
    if unused and not (others_are_text and starts and goals):
        letter, line, _ = unused[0]
        raise LineError(line, f"the mark {letter!r} is ambiguous: write the start S and a goal G")
    if unused:
        letters = ", ".join(repr(mark.letter) for mark in unused)
        remark(f"ignoring {letters}: the start is {starts[0].letter}, the goal {goals[0].letter}")
    return starts[0].cell if starts else None, [goal.cell for goal in goals]


def _of_one_letter(marks: Sequence[Mark], letters: str, role: str, first_wins: bool) -> list[Mark]:
    found = [mark for mark in marks if mark.letter.upper() in letters]
    if first_wins:
        found = [mark for mark in found if mark.letter.upper() == letters[0]] or found
    for mark in found:
        if mark.letter.upper() != found[0].letter.upper():
            raise LineError(
                mark.line,
                f"the marks {found[0].letter!r} and {mark.letter!r} are ambiguous, as either could "
                f"be the {role}: write the start S and a goal G",
            )
    return found
