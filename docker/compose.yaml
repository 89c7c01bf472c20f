# MAZE=classic-2 docker compose -f docker/compose.yaml run --rm gazebo    (or headless, or robot)
name: micromouse

x-image: &image
  image: micromouse:${DISTRO:-jazzy}
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args:
      ROS_DISTRO: ${DISTRO:-jazzy}
  init: true
  stop_grace_period: 20s

# Your own mazes and robots are found from this folder, and results can be saved in it.
x-work: &work ${WORK:-..}:/home/ubuntu/work

# Each service has a profile, so that a bare `up` does not start a real robot beside a simulation.
# Without -n, a launch that has a terminal would not pass `docker stop` on to the nodes.
services:
  gazebo:
    <<: *image
    profiles: [gazebo]
    command: [ros2, launch, "-n", micromouse, gazebo.launch.py, "maze:=${MAZE:-classic-1}", "robot:=${ROBOT:-club}"]
    environment:
      DISPLAY: ${DISPLAY:-:0}
      QT_X11_NO_MITSHM: "1"
    devices: [/dev/dri]
    volumes: [*work, "rviz:/home/ubuntu/.rviz2", "/tmp/.X11-unix:/tmp/.X11-unix:ro"]

  headless:
    <<: *image
    profiles: [headless]
    command: [ros2, launch, "-n", micromouse, gazebo.launch.py, "headless:=true", "ir:=${IR:-raycast}", "maze:=${MAZE:-classic-1}", "robot:=${ROBOT:-club}"]
    volumes: [*work]

  robot:
    <<: *image
    profiles: [robot]
    command: [ros2, launch, "-n", micromouse, robot.launch.py, "port:=/dev/ttyROBOT", "maze:=${MAZE:-classic-1}", "robot:=${ROBOT:-lab}"]
    # On the host's network, so that RViz and `ros2` outside the container can reach the robot.
    network_mode: host
    ipc: host
    environment:
      ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
    devices: ["${PORT:-/dev/ttyUSB0}:/dev/ttyROBOT"]
    volumes: [*work]

volumes:
  rviz:  # what you save in RViz
