"""Which releases of ROS 2 will do."""

import os

from micromouse.errors import InputError


def require_supported_distro() -> None:
    distro = os.environ.get("ROS_DISTRO") or "jazzy"
    if distro < "jazzy" or os.environ.get("ROS_VERSION") == "1":  # they are named alphabetically
        raise InputError(
            f"ROS {distro} is not supported: use ROS 2 Jazzy or later, or the image in docker/."
            " On Humble and before, a simulation would drive any robot on the network"
        )
