"""Keeping a simulation off the network, where it would drive real robots, and yet quick to find."""

from collections.abc import Mapping
from pathlib import Path

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_FAST_DDS = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")  # Jazzy's; later


def discovery_environment(
    chosen: str, inherited: Mapping[str, str], config: Path
) -> dict[str, str]:
    """The variables to set for a simulation's nodes. The user's own DDS settings are kept.

    ROS's setup script sets SUBNET wherever nothing was set, so that value is no sign of a choice:
    `discovery:=subnet` is.
    """
    usual = inherited.get(_RANGE) or "SUBNET"
    changes = {_RANGE: chosen.upper() or ("LOCALHOST" if usual == "SUBNET" else usual)}
    if changes[_RANGE] == "LOCALHOST":
        files = f"file://{config / 'cyclonedds.xml'}", inherited.get("CYCLONEDDS_URI")
        changes["CYCLONEDDS_URI"] = ",".join(filter(None, files))  # the last has the last word
        if not any(map(inherited.get, _FAST_DDS)):
            changes[_FAST_DDS[inherited.get("ROS_DISTRO") != "jazzy"]] = str(config / "fastdds.xml")
    return changes
