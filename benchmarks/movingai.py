"""Solve every problem of Moving AI scenarios, and compare with their optimal lengths."""

import argparse
import sys
import time

import numpy as np

from micromouse import grid_path
from micromouse.maze.formats import load_scenario


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="+", help=".scen files, each with its map beside it")
    wrong = 0
    print("| Scenario | Problems | Within 0.001 | Largest error | Mean CPU time, ms |")
    print("|---|---|---|---|---|")
    for path in parser.parse_args().scenarios:
        grid, problems = load_scenario(path)
        free = ~grid.occupied()[::-1].copy()
        grid_path(free, (0, 0), (0, 0))  # compile
        errors, began = [], time.process_time()
        for problem in problems:
            pixels = grid_path(free, problem.start[::-1], problem.goal[::-1])
            length = np.hypot(*np.diff(pixels, axis=0).T).sum() if len(pixels) else np.inf
            errors.append(abs(length - problem.length))
        each = (time.process_time() - began) / len(problems)
        right = sum(error <= 1e-3 for error in errors)
        wrong += len(problems) - right
        print(f"| {path} | {len(problems)} | {right} | {max(errors):.1e} | {1e3 * each:.2f} |")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
