"""A recording's figures in words, for the page and the terminal."""

from micromouse.recording.misses import figures
from micromouse.recording.recording import Recording


def totals(recording: Recording) -> dict[str, str]:
    """The totals that judge a mapper, by their labels."""
    found = figures(recording)
    wrong = "" if found["wrong_walls"] is None else f", {found['wrong_walls']} wrong"
    words = {"walls": f"{found['walls']} mapped{wrong}", "hazards": str(found["hazards"])}
    rms, most = found["pose_error_rms_m"], found["pose_error_max_m"]
    if rms is not None and most is not None:
        words["pose error"] = f"{1e3 * rms:.1f} mm rms, {1e3 * most:.1f} at most"
    return words


def race_totals(recording: Recording) -> dict[str, str]:
    """The totals that no other mapper can change, by the robot's own clock."""
    words, status = {"ending": recording.ending}, recording.status
    if status and status.search_moves:
        words["search"] = f"{status.search_moves} moves in {status.search_time:.1f} s"
    if status and len(status.run_times):
        words["best run"] = f"{status.best_run:.3f} s"
    return words
