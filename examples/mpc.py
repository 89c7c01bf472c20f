"""Model-predictive control: on each tick, plan each tyre's push over the path ahead.

    micromouse race classic-1 --controller examples/mpc.py

The state is the error from the reference: ahead, to the left, in heading, in v and in w. Near the
reference it is linear in the pushes that are added to the trajectory's own. Each tyre has one
budget of grip, which makes a bound on each push, so the best ones are a bounded least-squares fit.
"""

import cmath
import math

import numpy as np
from scipy.optimize import lsq_linear

from micromouse import load_maze, load_robot, race
from micromouse.trajectory.limits import Limits, spare_push

STEPS = 6  # in the horizon
GRIP = 1.15  # times the limits that trajectories keep to: tyres have a little more
MIX = np.array([[0.5, 0.5], [-0.5, 0.5]])  # from the left and right pushes to shares of a and alpha


class Predictive:
    def __init__(self, response=0.04):
        self.response = response  # s, roughly, in which to take out an error
        self.extra = np.zeros(2)  # the last command's v and w, beyond the reference's

    def command(self, reference, pose):
        limits, arm = Limits.of(reference.robot), reference.robot.cell / 3
        response = max(self.response, 5 * reference.tick)
        dt = 0.7 * response
        # These make each error and each acceleration a length. The cost is their sum of squares.
        weights = np.array([[1, 1, arm, response / 2, arm * response / 2]]).T
        effort = np.array([[1, arm]]).T * response**2 / 4

        x, y, yaw = pose
        offset = complex(x - reference.x, y - reference.y) * cmath.rect(1, -reference.yaw)
        turned = math.remainder(yaw - reference.yaw, math.tau)
        state = np.zeros((5, 2 * STEPS + 1))  # the predicted error is `state @ [*pushes, 1]`
        state[:, -1] = offset.real, offset.imag, turned, *self.extra

        rows, bounds, drives = [], [], []
        for step in range(STEPS):
            now, later = reference.ahead(step * dt), reference.ahead((step + 1) * dt)
            a, alpha = (later.v - now.v) / dt, (later.w - now.w) / dt
            accel = limits.braking if a * now.v < 0 else limits.accel
            # Each tyre has what cornering leaves of its grip, less what the trajectory uses.
            spare = max(spare_push(limits, GRIP, now.v * now.w), 0.3)
            for side in (-1, 1):
                used = a / accel + side * alpha / limits.spin_grip
                bounds.append((-spare - used, spare - used))
            drive = np.zeros_like(state[3:])  # a and alpha, beyond the trajectory's
            drive[:, 2 * step : 2 * step + 2] = MIX * [[accel], [limits.spin_grip]]
            drives.append(drive)

            ahead, left, heading = state[:3]
            dv, dw = state[3:] + drive * dt / 2
            sideways = now.v * (heading + dw * dt / 2)
            state = state + dt * np.array([dv + now.w * left, sideways - now.w * ahead, dw, *drive])
            rows += weights * state, effort * drive

        costs = 1000 * np.vstack(rows)  # in millimetres, which suit the solver's tolerance
        pushes = lsq_linear(costs[:, :-1], -costs[:, -1], np.transpose(bounds), method="bvls").x
        # Only the first step is driven, and only for a tick.
        self.extra = self.extra + reference.tick * drives[0][:, :-1] @ pushes
        return reference.v + self.extra[0], reference.w + self.extra[1]


if __name__ == "__main__":
    print(race(load_maze("small-1"), load_robot("club"), controller=Predictive))
