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
        distro: [jazzy, lyrical]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build the image, and the workspace in it
        run: docker build -f docker/Dockerfile --build-arg ROS_DISTRO=${{ matrix.distro }} -t micromouse .
      - name: Test
        # As root, who owns the workspace.
        run: >-
          docker run --rm --user root --workdir /opt/micromouse --shm-size 1g micromouse
          bash -c 'colcon test --event-handlers console_direct+ && colcon test-result --verbose'
