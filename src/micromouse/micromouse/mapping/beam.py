"""What a sensor's beam may fall on.

The beam is cut into slices: at a few fixed angles, and at every corner of a post that stands in it.
All walls end at posts, so each slice falls on one flat face, and one ray finds which. Unlike a fan
of fixed rays, this never misses a thin post, and it changes smoothly as the robot moves.

A ray goes on past any wall that is in question, and notes each as a `hit` that it may have had.
"""

import math
from dataclasses import dataclass, field

from micromouse.jit import kernel
from micromouse.mapping.belief import FIXED, KNOWN, SURE
from micromouse.maze.geometry import Floats
from micromouse.records import several

POST_REFLECTANCE = 0.88  #: of a lone post, as a share of a wall's: posts are often darker
SOLID = -1  #: in place of an index into `walls`, for what is certainly there
_KNOTS = (-3.4, -2.1, -1.2, -0.4, 0.4, 1.2, 2.1, 3.4)  # standard deviations from the axis
_MOST_SLICES, _MOST_HITS, _MOST_WALLS = 32, 8, 32


@dataclass
class Slice:
    edge: float = 0.0  #: the angle from the axis at which it begins
    swing_x: float = 0.0  #: how that angle changes as the sensor moves: 0 except at a corner
    swing_y: float = 0.0
    density: float = 0.0  #: of the light at that angle
    weight: float = 0.0  #: its share of the light
    hits: int = 0
    hit: int = 0  #: the one that stops it, under the hypothesis in hand


@dataclass
class Hit:
    distance: float = 0.0
    light: float = 0.0  #: reflectance * cos(incidence) / distance²
    jacobian_x: float = 0.0  #: of the distance, by the sensor's position
    jacobian_y: float = 0.0
    face: int = 0  #: the same for all that lies in one plane
    is_post: bool = False
    wall: int = SOLID


@dataclass
class Candidate:
    """A wall that is in question."""

    row: int = 0
    column: int = 0
    log_odds: float = 0.0
    light: float = 0.0  #: that it could send back: how much it matters
    share: float = 0.0  #: of the beam that would fall on it
    state: int = 0  #: under the hypothesis in hand
    bit: int = 0  #: its place in a hypothesis, or 0 if it matters too little to have one
    tested: float = 0.0  #: likelihood summed over the hypotheses that have it in question
    present: float = 0.0  #: and over those of them in which it stands


@dataclass
class Beam:
    """Working space, for one reading at a time."""

    cell: float
    wall: float
    slices: list[Slice] = field(default_factory=several(Slice, _MOST_SLICES + 1))
    hits: list[Hit] = field(default_factory=several(Hit, _MOST_SLICES * _MOST_HITS))
    walls: list[Candidate] = field(default_factory=several(Candidate, _MOST_WALLS))
    slice_count: int = 0
    wall_count: int = 0
    width: float = 0.0  #: the standard deviation of its light, in radians
    reach: float = 0.0
    sure: float = 0.0  #: log odds from which a wall is not in question
    slack: float = 0.0  #: how far to the side of the beam a post counts as near
    nearest_post: float = 0.0  #: distance to one that makes an edge in the beam, or near it
    nearest: float = 0.0  #: distance to anything that may be there
    is_decided: bool = False  #: no wall is in question any more
    is_central: bool = True  #: traced from the likeliest pose


@kernel
def first_hit(index: int) -> int:
    """Where a slice's hits begin."""
    return index * _MOST_HITS


@kernel
def trace(
    beam: Beam,
    log_odds: Floats,
    x: float,
    y: float,
    axis: float,
) -> None:
    """Slice the beam of a sensor at that pose, and cast a ray along each slice."""
    slices = beam.slices
    for i in range(len(_KNOTS)):
        slices[i].edge, slices[i].swing_x, slices[i].swing_y = _KNOTS[i] * beam.width, 0.0, 0.0
    beam.slice_count = len(_KNOTS) - 1
    _cut_at_posts(beam, log_odds, x, y, axis)
    for i in range(beam.wall_count):
        beam.walls[i].light = 0.0

    below = 0.0  # the share of the light on the far side of the last edge
    for i in range(beam.slice_count + 1):
        deviations = slices[i].edge / beam.width
        slices[i].density = math.exp(-(deviations**2) / 2) / (beam.width * math.sqrt(math.tau))
        share = math.erf(deviations / math.sqrt(2)) / 2
        if i > 0:
            piece = slices[i - 1]
            piece.weight = share - below
            centre = (piece.edge + slices[i].edge) / 2
            if piece.weight > 1e-6:  # its centre of light
                centre = beam.width**2 * (piece.density - slices[i].density) / piece.weight
            _cast(beam, piece, first_hit(i - 1), log_odds, x, y, axis + centre)
        below = share


@kernel
def _cut_at_posts(beam: Beam, log_odds: Floats, x: float, y: float, axis: float) -> None:
    slices, cell, half, reach = beam.slices, beam.cell, beam.wall / 2, beam.reach
    cos, sin = math.cos(axis), math.sin(axis)
    limit = _KNOTS[-1] * beam.width
    flare = math.tan(min(limit, 1.2))
    # The box round the beam
    end_x, end_y = x + reach * cos, y + reach * sin
    border = reach * min(flare, 1.0) + beam.slack + beam.wall
    first_x = max(math.ceil((min(x, end_x) - border) / cell), 0)
    first_y = max(math.ceil((min(y, end_y) - border) / cell), 0)
    last_x = min(int((max(x, end_x) + border) / cell), log_odds.shape[1] // 2)
    last_y = min(int((max(y, end_y) + border) / cell), log_odds.shape[0] // 2)
    for post_y in range(first_y, last_y + 1):
        for post_x in range(first_x, last_x + 1):
            dx, dy = post_x * cell - x, post_y * cell - y
            ahead, left = cos * dx + sin * dy, cos * dy - sin * dx
            if not 0 < ahead < reach or abs(left) > ahead * flare + beam.wall + beam.slack:
                continue
            if log_odds[2 * post_y, 2 * post_x] < 0 or _is_hidden(beam, log_odds, x, y, dx, dy):
                continue
            # A post in a straight wall is no edge, and its shade is too unsure to be a landmark.
            facing = _walls_beside(log_odds, 2 * post_y, 2 * post_x, True) == 2 and abs(dx) > half
            if facing and log_odds[2 * post_y, _toward(log_odds, post_x, dx, 1)] <= -KNOWN:
                continue
            facing = _walls_beside(log_odds, 2 * post_y, 2 * post_x, False) == 2 and abs(dy) > half
            if facing and log_odds[_toward(log_odds, post_y, dy, 0), 2 * post_x] <= -KNOWN:
                continue
            beam.nearest_post = min(beam.nearest_post, ahead)
            for corner in range(4):
                to_x = dx + (half if corner & 1 else -half)
                to_y = dy + (half if corner & 2 else -half)
                is_behind = abs(to_x) > abs(dx) > half and abs(to_y) > abs(dy) > half
                edge = math.atan2(cos * to_y - sin * to_x, cos * to_x + sin * to_y)
                if is_behind or abs(edge) >= limit or beam.slice_count == _MOST_SLICES:
                    continue
                i = beam.slice_count = beam.slice_count + 1
                while slices[i - 1].edge > edge:  # keep them in order
                    later, earlier = slices[i], slices[i - 1]
                    later.edge = earlier.edge
                    later.swing_x, later.swing_y = earlier.swing_x, earlier.swing_y
                    i -= 1
                squared = to_x**2 + to_y**2
                slices[i].edge = edge
                slices[i].swing_x, slices[i].swing_y = to_y / squared, -to_x / squared


@kernel
def _walls_beside(log_odds: Floats, row: int, column: int, north_south: bool) -> int:
    """How many of the two walls in line with a post are on the map."""
    count = 0
    for step in (-1, 1):
        i, j = (row + step, column) if north_south else (row, column + step)
        if 0 <= i < log_odds.shape[0] and 0 <= j < log_odds.shape[1] and log_odds[i, j] >= KNOWN:
            count += 1
    return count


@kernel
def _toward(log_odds: Floats, post: int, away: float, axis: int) -> int:
    """The index of the wall that would run from a post toward the sensor."""
    return min(max(2 * post - (1 if away > 0 else -1), 0), log_odds.shape[axis] - 1)


@kernel
def _is_hidden(beam: Beam, log_odds: Floats, x: float, y: float, dx: float, dy: float) -> bool:
    """Whether a sure wall crosses the line of sight to a post, well clear of the wall's ends."""
    for north_south in (True, False):
        start, run, side, drift = (x, dx, y, dy) if north_south else (y, dy, x, dx)
        post = round((start + run) / beam.cell)
        step = 1 if run > 0 else -1
        line = post - step
        while (line * beam.cell - start) * step > 0:
            along = (side + drift * (line * beam.cell - start) / run) / beam.cell
            element = 2 * math.floor(along) + 1
            row, column = (element, 2 * line) if north_south else (2 * line, element)
            inside = 0 <= row < log_odds.shape[0] and 0 <= column < log_odds.shape[1]
            if inside and 0.05 < along % 1 < 0.95 and log_odds[row, column] >= beam.sure:
                return True
            line -= step
    return False


@kernel
def _cast(
    beam: Beam,
    piece: Slice,
    first: int,
    log_odds: Floats,
    x: float,
    y: float,
    angle: float,
) -> None:
    """Whatever a ray hits, it hits on the near face of a line of posts: cross those in turn."""
    cell, half = beam.cell, beam.wall / 2
    cos, sin = math.cos(angle), math.sin(angle)
    step_x, step_y = 1 if cos > 0 else -1, 1 if sin > 0 else -1
    line_x = step_x * math.ceil((step_x * x + half) / cell)
    line_y = step_y * math.ceil((step_y * y + half) / cell)
    per_x, per_y = 1 / max(abs(cos), 1e-9), 1 / max(abs(sin), 1e-9)
    piece.hits, importance = 0, piece.weight
    while piece.hits < _MOST_HITS:
        to_x = abs(line_x * cell - step_x * half - x) * per_x
        to_y = abs(line_y * cell - step_y * half - y) * per_y
        north_south, distance = to_x < to_y, max(min(to_x, to_y), half)
        if distance > beam.reach:
            return
        along = (y + distance * sin if north_south else x + distance * cos) + half
        post = math.floor(along / cell)
        is_post = along - post * cell < beam.wall
        element = 2 * post if is_post else 2 * post + 1
        if north_south:
            row, column, face = element, 2 * line_x, 2 * line_x
            line_x += step_x
        else:
            row, column, face = 2 * line_y, element, 2 * line_y + 1
            line_y += step_y
        if not (0 <= row < log_odds.shape[0] and 0 <= column < log_odds.shape[1]):
            return
        odds = log_odds[row, column]
        if odds <= -beam.sure:
            continue

        hit = beam.hits[first + piece.hits]
        piece.hits += 1
        hit.distance, hit.face, hit.is_post, hit.wall = distance, face, is_post, SOLID
        hit.light = (abs(cos) if north_south else abs(sin)) / distance**2
        if is_post and _walls_beside(log_odds, row, column, north_south) == 0:
            hit.light *= POST_REFLECTANCE
        hit.jacobian_x = -step_x * per_x if north_south else 0.0
        hit.jacobian_y = 0.0 if north_south else -step_y * per_y
        if odds > -2 and piece.weight > 0.02:
            beam.nearest = min(beam.nearest, distance)
        if odds < min(beam.sure, FIXED):
            hit.wall = _wall_index(beam, row, column, odds)
        if hit.wall == SOLID:
            return
        beam.walls[hit.wall].light += importance * hit.light
        if beam.is_central:
            beam.walls[hit.wall].share += piece.weight
        importance /= 2  # what lies behind matters only if this wall is not there


@kernel
def _wall_index(beam: Beam, row: int, column: int, log_odds: float) -> int:
    for i in range(beam.wall_count):
        if beam.walls[i].row == row and beam.walls[i].column == column:
            return i
    if beam.wall_count == _MOST_WALLS:
        return SOLID
    wall = beam.walls[beam.wall_count]
    wall.row, wall.column, wall.log_odds = row, column, log_odds
    if beam.sure > SURE:  # the map has failed to explain the reading, and may be wrong all over
        wall.log_odds = min(max(log_odds, -KNOWN), KNOWN) / 2
    wall.light = wall.share = wall.tested = wall.present = 0.0
    beam.wall_count += 1
    return beam.wall_count - 1
