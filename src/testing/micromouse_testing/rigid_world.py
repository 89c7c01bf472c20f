"""The robot as MuJoCo's rigid bodies: physics that the built-in simulator shares nothing with.

The sensors, the timing and the judging of contacts are still the built-in simulator's.
"""

import math

import mujoco
import numpy as np

from micromouse.maze.geometry import wrap
from micromouse.robot.body import least_friction, mass_height, skid_radius, yaw_inertia
from micromouse.sim.arena import within
from micromouse.sim.body import GRIP_RESERVE
from micromouse.sim.contest_run import ContestRun
from micromouse.sim.drive import take_command
from micromouse.sim.odometry import count_encoders, read_gyro
from micromouse.sim.simulator import Simulator
from micromouse.trajectory.limits import Limits

_MODEL = """
<mujoco>
  <option timestep="{step}" integrator="implicitfast" cone="elliptic" impratio="10"/>
  <default>
    <geom contype="1" conaffinity="0" priority="1" solref="{give} 1" solimp="0.98 0.99 0.0001"/>
  </default>
  <worldbody>
    <geom type="plane" size="0 0 1" contype="0" conaffinity="1" priority="0"/>
    <body>
      <freejoint/>
      <inertial pos="{ahead} 0 {height}" mass="{mass}" diaginertia="{tilt} {tilt} {yaw}"/>
      <geom size="{skid}" pos="{nose} 0 {skid}" condim="1"/>
      <geom size="{skid}" pos="-{tail} 0 {raised}" condim="1"/>
      {wheels}
    </body>
  </worldbody>
  <actuator>{motors}</actuator>
</mujoco>
"""
_WHEEL = """
<body pos="0 {y} {radius}">
  <joint name="{side}" axis="0 1 0" armature="{rotor}"/>
  <geom size="{radius}" mass="{mass}" friction="{friction}"/>
</body>
"""
# An integrator and a spring on the wheel's angle: a speed loop with a lag and an overshoot
_MOTOR = """
<intvelocity joint="{side}" kp="{kp}" kv="{kv}" actrange="-1e9 1e9" forcerange="-{most} {most}"/>
"""
_WHEEL_MASS, _ROTOR = 0.02, 0.1  # shares of the robot's mass, and of its inertia at a wheel


class RigidWorld(Simulator):
    """Friction is the least that lets each limit alone hold with a quarter to spare.

    So is the motors' torque for odd seeds, where a wheel falls behind. For even ones it skids.
    """

    def __init__(self, maze, robot, conditions="standard", seed=0):
        self._data = None
        super().__init__(maze, robot, conditions, seed)
        drive, limits, tick = self._drive, Limits.of(robot), 1 / robot.control_rate
        hardest = max(limits.accel, limits.braking)
        lever = yaw_inertia(robot) / (robot.mass * limits.arm)
        skid, ahead = skid_radius(robot), robot.front / 50
        nose, tail = robot.front - skid, robot.rear - skid
        friction = least_friction(robot, GRIP_RESERVE, ahead, tail)

        radius, wheel_mass = robot.wheel_radius, _WHEEL_MASS * robot.mass
        felt = robot.mass * radius**2 / 2  # at each wheel, of the robot's mass
        natural = 2 * drive.damping / max(drive.lag, 0.004)
        kp = natural**2 * felt * (1 + _ROTOR)
        kv = 2 * drive.damping * kp / natural
        push = max(min(hardest, limits.stall_accel), lever * limits.yaw_accel)
        spinning = _ROTOR * max(hardest, limits.arm * limits.yaw_accel)
        torque = (GRIP_RESERVE if seed % 2 else 3) * (push + spinning) * felt / radius
        self._steps = math.ceil(tick / min(0.002, 0.3 / natural, 0.25 * radius / robot.speed))
        step, arm = tick / self._steps, drive.body.track / 2
        yaw = yaw_inertia(robot) - 2 * wheel_mass * (arm**2 + 0.4 * radius**2)
        sides = {"left": (arm, drive.wheel_scale[0]), "right": (-arm, drive.wheel_scale[1])}
        wheel = {"rotor": _ROTOR * felt, "mass": wheel_mass, "friction": friction}
        self._model = mujoco.MjModel.from_xml_string(
            _MODEL.format(
                step=step,
                give=2 * step,
                ahead=ahead,
                height=mass_height(robot),
                mass=robot.mass - 2 * wheel_mass,
                tilt=0.6 * yaw,
                yaw=yaw,
                skid=skid,
                raised=skid + robot.cell / 1000,  # so that the wheels always touch
                nose=nose,
                tail=tail,
                wheels="".join(
                    _WHEEL.format(side=side, y=y, radius=radius * scale, **wheel)
                    for side, (y, scale) in sides.items()
                ),
                motors="".join(_MOTOR.format(side=s, kp=kp, kv=kv, most=torque) for s in sides),
            )
        )
        self._data = mujoco.MjData(self._model)
        self._robot, self._torque = robot, torque
        self._kp, self._kv = kp, kv
        self.place(self.pose)

    def place(self, pose):
        super().place(pose)
        if self._data is not None:
            body = self._drive.body
            half = body.yaw / 2
            self._data.qpos[:7] = body.x, body.y, 0, math.cos(half), 0, 0, math.sin(half)
            self._data.qvel[:] = 0
            self._pose = float(body.x), float(body.y), float(body.yaw)

    def step(self, v, w):
        drive, data, robot = self._drive, self._data, self._robot
        self._commands.append((float(v), float(w)))
        roll = self._dice.roll()
        wander, noise, luck = self._dice.table[roll].tolist()
        take_command(drive, *self._commands.popleft(), luck)
        data.ctrl[:] = drive.command / robot.wheel_radius
        if robot.no_load_speed < math.inf:
            self._weaken_motors()
        mujoco.mj_step(self._model, data, self._steps)
        # A real speed loop does not wind up beyond what its motor can give.
        steady, slack = data.qpos[7:] + self._kv / self._kp * data.qvel[6:], self._torque / self._kp
        np.clip(data.act, steady - slack, steady + slack, out=data.act)

        self._ticks += 1
        self.time, tick = self._ticks / self._rate, 1 / self._rate
        x, y, _, a, b, c, d, *angles = data.qpos.tolist()
        last_x, last_y, last_yaw = self._pose
        yaw = last_yaw + wrap(math.atan2(2 * (a * d + b * c), 1 - 2 * (c * c + d * d)) - last_yaw)
        self._pose, arena = (x, y, yaw), self._ir.arena
        v = ((x - last_x) * math.cos(yaw) + (y - last_y) * math.sin(yaw)) / tick
        self.truth = x / arena.stretch[0], y / arena.stretch[1], yaw, v, (yaw - last_yaw) / tick
        rolled = np.array(angles) * robot.wheel_radius
        self.odometry = count_encoders(drive.encoders, rolled, tick)
        self.yaw_rate = read_gyro(drive.gyro, self.truth[4], wander, noise)
        self._ir.read(self.time, self.pose)
        touching = within(arena.boxes, arena.grid, robot.footprint, x, y, yaw, 0.0)
        self.contacts += touching and not self._touching
        self._touching = touching

    def _weaken_motors(self):
        robot = self._robot
        stall = GRIP_RESERVE * (1 + _ROTOR) * robot.stall_force / 2 * robot.wheel_radius
        share = self._data.qvel[6:] * robot.wheel_radius / robot.no_load_speed
        most = np.minimum(np.nan_to_num(stall * np.array((1 + share, 1 - share))), self._torque)
        self._model.actuator_forcerange[:] = (most * ((-1,), (1,))).T


def rigid_contest(maze, robot, conditions="standard", seed=0, **options):
    contest = ContestRun(maze, robot, conditions, seed, **options)
    contest.simulator = RigidWorld(maze, robot, conditions, seed)
    return contest
