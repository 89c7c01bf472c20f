# From the repository's root: docker build -f docker/Dockerfile --build-arg ROS_DISTRO=jazzy .
ARG ROS_DISTRO=jazzy
FROM ros:${ROS_DISTRO}-ros-base

SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /opt/micromouse

# The manifests come first, so that a change to the code does not fetch Gazebo again.
COPY src/micromouse/package.xml src/micromouse/
COPY src/micromouse_desktop/package.xml src/micromouse_desktop/
COPY src/micromouse_msgs/package.xml src/micromouse_msgs/
# ROS packages of different dates may not link, so the base image's are brought up to date.
RUN apt-get update \
    && apt-get upgrade -y \
    && rosdep update --rosdistro "$ROS_DISTRO" \
    && rosdep install --from-paths src --ignore-src --rosdistro "$ROS_DISTRO" -y \
    && apt-get install -y --no-install-recommends python3-pip libegl1 libgl1-mesa-dri \
    && rm -rf /var/lib/apt/lists/*

# ROS is built against the system's NumPy, so numba must make do with that one.
# numba also imports coverage if it is there, and fails on the 7.4 that Ubuntu 24.04 has. pip cannot
# remove what apt installed, as that has no RECORD file, so the new one only goes in front of it.
RUN numpy=$(python3 -c 'import numpy; print(numpy.__version__)') \
    && pip install --no-cache-dir --break-system-packages --ignore-installed "coverage>=7.6.1" \
    && pip install --no-cache-dir --break-system-packages "mcap>=1.6" numba "numpy==$numpy"

COPY . .
RUN source "/opt/ros/$ROS_DISTRO/setup.bash" && colcon build && rm -r log

# The base image has a user 1000, as most desktops do; the display admits it by that number.
RUN usermod --append --groups dialout,video ubuntu \
    && install --directory --owner ubuntu /home/ubuntu/.cache /home/ubuntu/.rviz2 /home/ubuntu/work
USER ubuntu
ENV NUMBA_CACHE_DIR=/home/ubuntu/.cache/numba
WORKDIR /home/ubuntu/work
# So that the first launch is ready as soon as any other.
RUN /opt/micromouse/docker/entrypoint.sh ros2 run micromouse precompile

ENTRYPOINT ["/opt/micromouse/docker/entrypoint.sh"]
# `docker stop` signals ros2 launch alone, which passes on only SIGINT, and only with -n.
CMD ["ros2", "launch", "-n", "micromouse", "gazebo.launch.py", "headless:=true"]
STOPSIGNAL SIGINT
