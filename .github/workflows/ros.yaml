name: ROS

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  colcon:
    name: colcon test on ${{ matrix.distro }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        # A skipped test fails, unless `may_skip` has words of its reason.
        include:
          - distro: jazzy
            peers: ros2-control ros2-controllers xacro navigation2
            may_skip: Gazebo and its Python bindings  # Jazzy's vendor packages lack them
          - distro: lyrical
            peers: ros2-control ros2-controllers xacro
            may_skip: nav2_  # no release of it for Lyrical is known
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build the image, and the workspace in it
        run: docker build -f docker/Dockerfile --build-arg ROS_DISTRO=${{ matrix.distro }} -t micromouse .
      - name: Test
        # As root, who owns the workspace.
        env:
          PEERS: ${{ matrix.peers }}
          MICROMOUSE_MAY_SKIP: ${{ matrix.may_skip }}
        run: |
          docker run --rm --user root --workdir /opt/micromouse --shm-size 1g \
            --env PEERS --env MICROMOUSE_MAY_SKIP micromouse bash -ec '
              apt-get update
              apt-get install -y --no-install-recommends $(printf "ros-$ROS_DISTRO-%s " $PEERS)
              pip install --break-system-packages rosbags
              colcon test --event-handlers console_direct+
              colcon test-result --verbose'
