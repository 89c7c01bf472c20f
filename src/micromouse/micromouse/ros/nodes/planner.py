"""The `planner` node: routes on whatever map is published, and the legs of a race.

Takes `map`, `goal_pose`, the robot's place, and `maze` for its start and goal. Services:
`planner/flood_fill`, `astar` and `fastest` (GetPlan), `planner/plan` and `planner/leg`; where Nav2
is installed, those of its planner_server too. Gives latched paths and markers.
"""

import math
import time
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from micromouse_msgs import msg
from micromouse_msgs.srv import Plan as PlanService
from micromouse_msgs.srv import PlanLeg
from nav_msgs.msg import OccupancyGrid, Path
from nav_msgs.srv import GetPlan
from std_msgs.msg import Header

from micromouse import warm_up
from micromouse.driving.arrival import plan_to_pose
from micromouse.errors import InputError
from micromouse.exploration import legs
from micromouse.exploration.navigator import Navigator
from micromouse.faults import Failure
from micromouse.maze.geometry import Floats, Pose, cell_pose
from micromouse.maze.walls import Maze
from micromouse.planning.grid.clear_path import blocked_rows
from micromouse.planning.grid_planner import GridPlanner
from micromouse.planning.result import Plan, PlanStatus
from micromouse.plugins.registry import EXPLORER, PLANNER
from micromouse.ros.conversions import convert
from micromouse.ros.conversions.legs import leg_message, read_request
from micromouse.ros.displays.refusals import Refusals
from micromouse.ros.displays.route_displays import SERVICES, RouteDisplays
from micromouse.ros.locator import Locator
from micromouse.ros.node import LATCHED, OK, WARN, RobotNode

_NO_POSE = Plan(PlanStatus.NO_POSE, "no start was given, and neither `pose` nor TF has the robot")


class PlannerNode(RobotNode):
    thinks = True

    def __init__(self, **options: Any):
        super().__init__("planner", **options)
        self._allow_unknown = self.parameter(
            "allow_unknown", False, "Let routes on a map cross unknown space"
        )
        self._preview = self.parameter(
            "preview", False, "Show the three planners' routes for each new maze"
        )
        about = "How to search, unless the race says: a name, mine.py:Name or mms:COMMAND"
        self._explorer = self.parameter("explorer", EXPLORER.default, about)
        about = "How to plan the speed run: a name or mine.py:name"
        self._planner = self.parameter("planner", PLANNER.default, about)
        self._frame = self._own_frame = self.frame("map", "map")
        self._map: GridPlanner | Plan = Plan(PlanStatus.NO_MAP, "no map has come yet")
        self._maze: Maze | None = None
        self._task: legs.Task | None = None
        about = "Compile the planners for maps that are not mazes at start-up, not at first use"
        if self.parameter("warm_up_grids", True, about):
            warm_up.planning(self.robot, on_grids=True)
        self._navigator = self._make_navigator()

        self._shown, self._locator = RouteDisplays(self), Locator(self)
        self._refusals = Refusals(self)
        self.create_subscription(OccupancyGrid, "map", self._take_map, LATCHED)
        # A publisher that does not latch cannot be heard by a subscriber that asks for latching.
        self._unlatched_watch = self.every(1.0, self._hear_unlatched_map)
        self.create_subscription(msg.Maze, "maze", self._take_maze, LATCHED)
        self.create_subscription(PoseStamped, "goal_pose", self._show_routes_to, 1)
        for planner, name in SERVICES.items():
            get_plan = partial(self._get_plan, planner)
            self.serve(GetPlan, f"planner/{name}", get_plan, lambda _: GetPlan.Response())
        self.serve(PlanService, "planner/plan", self._serve_plan, _no_plan)
        self.serve(PlanLeg, "planner/leg", self._serve_leg, _no_leg)
        if find_spec("nav2_msgs"):
            from micromouse.ros.nav2 import Nav2Server

            Nav2Server(self, self._plan, self._path, self._blocked)

    def close(self) -> None:
        self._locator.close()

    def _make_navigator(self) -> Navigator | str:
        """The navigator or, for a robot that can plan on maps but not race, the reason."""
        try:
            self.robot.check_complete()
            Navigator(self.robot).warm_up()
            warm_up.planning(self.robot, on_grids=False)
        except InputError as error:
            self.report("racing", str(error), OK)  # beside Nav2, nobody asks it to
            return str(error)
        navigator = Navigator(self.robot, self._explorer, self._planner)  # or refuse the parameters
        navigator.expire()
        return navigator

    def _hear_unlatched_map(self) -> None:
        publishers = self.get_publishers_info_by_topic(self.resolve_topic_name("map"))
        if any(end.qos_profile.durability != LATCHED.durability for end in publishers):
            self._unlatched_watch.cancel()
            self.create_subscription(OccupancyGrid, "map", self._take_map, 1)

    def _take_map(self, message: OccupancyGrid) -> None:
        try:
            self._map = GridPlanner(convert.read_grid(message), self.robot, self._allow_unknown)
            self._frame = message.header.frame_id or self._own_frame
            self.report("map", "")
        except InputError as error:
            self._map = Plan(PlanStatus.INVALID, f"the newest map is broken: {error}")
            self.report("map", str(error))

    def _take_maze(self, message: msg.Maze) -> None:
        try:
            self.robot.check_pitch()
            maze = convert.read_maze(message)
        except InputError as error:
            self.report("maze", str(error))
            return
        self._maze = maze
        self._shown.flood(self._header(), maze)
        if self._preview:
            self._shown.routes(self._header(), maze)

    def _get_plan(
        self, planner: str, request: GetPlan.Request, response: GetPlan.Response
    ) -> GetPlan.Response:
        """GetPlan has no outcome, so a failure is an empty path, and its cause is reported."""
        plan = self._plan(planner, request.start, request.goal, request.tolerance)
        response.plan = self._path(plan.path)
        return response

    def _serve_plan(
        self, request: PlanService.Request, _: PlanService.Response
    ) -> PlanService.Response:
        start = request.start if request.use_start else None
        began = time.perf_counter()
        plan = self._plan(request.planner, start, request.goal, request.tolerance)
        return PlanService.Response(
            planning_time=time.perf_counter() - began,
            outcome=int(plan.outcome),
            message=plan.message,
            path=self._path(plan.path),
            trajectory=convert.trajectory_message(Header(frame_id=self._frame), plan.trajectory),
            length=float(plan.length),
            driving_time=math.nan if plan.time is None else float(plan.time),
            expanded=int(plan.expanded),
            largest_frontier=int(plan.largest_frontier or 0),
        )

    def _serve_leg(self, message: PlanLeg.Request, _: PlanLeg.Response) -> PlanLeg.Response:
        if isinstance(self._navigator, str):
            raise InputError(self._navigator)
        request = read_request(message)
        EXPLORER.vet(request.explorer or self._explorer, self._explorer)
        leg = self._navigator.plan(request)
        header, task, self._task = self._header(), self._task, request.task
        self._shown.intent(header, leg.cells)
        if request.task == legs.Task.SPEED_RUN and leg.trajectory is not None:
            self._shown.routes(header, request.maze)
            self._shown.run(header, leg.trajectory)
        elif request.task == legs.Task.SEARCH != task:
            self._shown.clear(header)
        return leg_message(leg)

    def _show_routes_to(self, goal: PoseStamped) -> None:
        pose = self._locator.robot(self._frame)
        if pose is None and self._maze:  # with no robot, from the maze's start
            pose = cell_pose(self._maze.start, self._maze.heading, self.robot.cell)
        start = pose and convert.pose_message(self._header(), *pose)
        plans = [self._plan(planner, start, goal) for planner in SERVICES] if start else [_NO_POSE]
        if not any(plan.found for plan in plans):
            self.report("last plan", plans[0].message, WARN)
            if self._refusals.alone:  # the race may yet get there, by exploring
                x, y, _ = convert.read_pose(goal.pose)
                self._refusals.show(goal.header, x, y, plans[0].message, self._maze)

    def _plan(
        self, planner: str, start: PoseStamped | None, goal: PoseStamped, tolerance: float = 0.0
    ) -> Plan:
        """Plan, report and show. With no start, from where the robot is."""
        if isinstance(self._map, Plan):
            plan = self._map
        elif isinstance(origin := self._place(start), Plan):
            plan = origin
        elif isinstance(target := self._place(goal), Plan):
            plan = target
        else:
            try:
                PLANNER.vet(planner, self._planner)
                plan = plan_to_pose(self._map, planner, origin, target, tolerance)
            except InputError as error:
                plan = Plan(PlanStatus.UNKNOWN_PLANNER, str(error))
            except Failure as failure:
                plan = Plan.of_failure(str(failure))
        self.report("last plan", "" if plan.found else plan.message, WARN)
        self._shown.plan(self._header(), planner, plan)
        return plan

    def _place(self, given: PoseStamped | None) -> Pose | Plan:
        """That pose, or the robot's, on the map; or else the failure."""
        if given is None:
            return self._locator.robot(self._frame) or _NO_POSE
        source = given.header.frame_id
        pose = self._locator.in_frame(self._frame, source, convert.read_pose(given.pose))
        cause = f"the map is in the frame {self._frame!r}, and TF does not join that to {source!r}"
        return pose or Plan(PlanStatus.WRONG_FRAME, cause)

    def _blocked(self, path: Path) -> list[int] | None:
        """Which of a path's poses are in obstacles, from that nearest the robot on."""
        frame = path.header.frame_id or self._frame
        if isinstance(self._map, Plan) or frame != self._frame or not path.poses:
            return None
        poses = np.array([convert.read_pose(each.pose) for each in path.poses])
        robot = self._locator.robot(frame) or poses[0]
        nearest = np.hypot(*(poses - robot).T[:2]).argmin()
        rows = blocked_rows(self._map.grid, self._map.inflated, self.robot, poses)
        return [row for row in rows if row >= nearest]

    def _path(self, poses: Floats) -> Path:
        return convert.path_message(self._header(), poses)

    def _header(self) -> Header:
        return convert.header(self.now(), self._frame)


def _no_plan(cause: str) -> PlanService.Response:
    return PlanService.Response(outcome=int(PlanStatus.GAVE_UP), message=cause)


def _no_leg(cause: str) -> PlanLeg.Response:
    return leg_message(legs.Leg(legs.LegStatus.STUCK, None, cause))
