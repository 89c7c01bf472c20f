"""Robots drawn from the whole range that a description allows."""

import math
import random
from dataclasses import replace

from micromouse import Robot, load_robot

#: The least and the most that the reader takes
RANGES = {
    "speed": (0.01, 20),
    "accel": (0.001, 200),
    "lateral": (0.001, 200),
    "yaw_rate": (0.05, 80),
    "yaw_accel": (0.05, 10_000),
}
#: What people might build, generously
LIKELY = {
    "speed": (0.1, 6),
    "accel": (0.05, 30),
    "lateral": (0.3, 40),
    "yaw_rate": (1, 40),
    "yaw_accel": (2, 2000),
}


def any_robot(seed: int, likely: bool = False) -> Robot:
    """Each limit is drawn by itself, evenly in its logarithm. The body can spin in a cell."""
    rng, ranges = random.Random(seed), LIKELY if likely else RANGES

    def draw(least: float, most: float) -> float:
        return math.exp(rng.uniform(math.log(least), math.log(most)))

    limits = {name: draw(*bounds) for name, bounds in ranges.items()}
    if rng.random() < 0.5:
        limits["braking"] = limits["accel"] * draw(0.3, 3) if likely else draw(*RANGES["accel"])
    if rng.random() < 0.5:
        limits["stall_force"] = limits["accel"] * draw(0.3, 5)  # for a kilogram
        limits["no_load_speed"] = max(limits["speed"] * draw(0.5, 3), 0.01)
    cell = rng.choice((0.09, 0.18)) if likely else draw(0.03, 2)
    wall = cell / 15 if likely else max(cell * draw(0.01, 0.45), 0.001)
    reach = (cell - wall) / 2 * rng.uniform(0.6 if likely else 0.15, 0.99)  # with the margin
    margin = reach * rng.uniform(0, 0.25)
    bearing = rng.uniform(0.5, 1.0) if likely else rng.uniform(0.2, 1.3)  # of the farthest corner
    length, half_width = (reach - margin) * math.cos(bearing), (reach - margin) * math.sin(bearing)
    ends = [length, length * rng.uniform(0.3, 1)]
    front, rear = ends if rng.random() < 0.75 else reversed(ends)
    return replace(
        load_robot("club"),
        name=f"random-{seed}",
        cell=cell,
        wall=wall,
        front=front,
        rear=rear,
        width=2 * half_width,
        track=1.8 * half_width,
        corner_radius=rng.choice((0, rng.random())) * min(half_width, (front + rear) / 2),
        margin=margin,
        mass=1.0,
        **limits,
    )
