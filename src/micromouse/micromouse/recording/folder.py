"""A rosbag2's folder: which files it has, and what a new recording may replace."""

import re
from pathlib import Path
from typing import Any

import yaml

from micromouse import outputs
from micromouse.errors import InputError

FILE_NAME, METADATA = "recording_0.mcap", "metadata.yaml"
DRAFT = "unfinished.mcap"  #: a recording that is to replace another, until it is whole
SIMULATED, REAL = f"{outputs.MAKER} simulation", f"{outputs.MAKER} robot"  #: in a file's header
_WHAT = "the recording of a simulated race"  # a real robot's cannot be made again
_IS_SIMULATED = outputs.begins(rf"\x89MCAP0.{{,40}}{SIMULATED}")
_DRAFT = outputs.OutputKind(_WHAT, _IS_SIMULATED)
_BAG = outputs.OutputKind(_WHAT, _IS_SIMULATED, lambda path: [path.with_name(METADATA)])
#: `ros2 bag` splits a long recording into 0_NAME_TIME and so on or, before Lyrical, NAME_0.
_PART = re.compile(r"(\d+)_(.*)_[\d_]{10}-[\d_]{8}\.mcap|(.*)_(\d+)\.mcap")


def check_folder(folder: Path, **options: Any) -> None:
    """Raise `InputError` if a recording may not go there. `options` go to `outputs.check`."""
    if folder.is_dir():
        outputs.check((folder / FILE_NAME, _BAG), (folder / DRAFT, _DRAFT), **options)
    elif folder.exists():
        raise InputError(f"{folder} is a file, and a recording is a folder: choose another name")
    else:
        outputs.check((folder, _DRAFT))


def bag_files(bag: Path) -> list[Path]:
    """In the order in which they were written. `bag` is the folder, or one file of it."""
    if not bag.exists():
        raise InputError("no such folder or file")
    bag = bag.parent if bag.name == METADATA else bag
    if not bag.is_dir():
        return [bag]
    found = [*bag.glob("[!.]*.mcap"), *bag.glob("[!.]*.mcap.zstd")]
    if not found:
        raise InputError("it has no .mcap file; `ros2 bag convert` makes one of any other bag")
    if len(found) > 1 and bag / DRAFT in found:
        raise InputError(f"it has an earlier recording beside {DRAFT}: name one of the files")
    if len(listed := _metadata(bag).get("relative_file_paths", ())) > 1 or len(found) > 1:
        found = [bag / Path(name).name for name in listed] or sorted(found, key=_part)
    if not listed and len({_part(path)[0] for path in found}) > 1:
        raise InputError("it has the .mcap files of several recordings: name one of them")
    return found


def play_arguments(bag: Path) -> list[str]:
    """For `ros2 bag play`: one clock, which the stamps follow, and no command for a robot."""
    about = _metadata(bag if bag.is_dir() else bag.parent)
    if bag.is_dir() and not about:  # its recorder was killed
        bag, *others = bag_files(bag)
        if others:
            raise InputError(f"{bag.parent} has no {METADATA}: run `ros2 bag reindex` on it")
    arguments = [str(bag.absolute()), "--exclude-regex"]
    topics = about.get("topics_with_message_count", ())
    if any(topic["topic_metadata"]["name"] == "/clock" for topic in topics):
        return [*arguments, ".*cmd_vel.*"]
    return [*arguments, ".*cmd_vel.*|^/clock$", "--clock"]


def _metadata(folder: Path) -> dict[str, Any]:
    """Empty if it is missing, as when the recorder was killed, or is some other file."""
    try:
        return dict(yaml.safe_load((folder / METADATA).read_bytes())["rosbag2_bagfile_information"])
    except (OSError, yaml.YAMLError, LookupError, TypeError, ValueError):
        return {}


def _part(path: Path) -> tuple[str, int]:
    """The name of the recording, and the file's number in it."""
    found = _PART.match(path.name)
    return (found[2] or found[3], int(found[1] or found[4])) if found else (path.name, 0)
