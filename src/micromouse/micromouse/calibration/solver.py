"""Robust least squares over named unknowns, each with a prior."""

from collections.abc import Callable, Collection

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import least_squares

from micromouse.maze.geometry import Floats

Values = dict[str, Floats]
Indices = NDArray[np.int64]

WILD = 3.0  #: deviations, beyond which a miss counts for less and less
_STEP = 0.001  # of an unknown's prior deviation, for its derivative


class Unknowns:
    """Arrays by name. One whose prior has no spread stays as it is."""

    def __init__(self) -> None:
        self.values: Values = {}
        self.means: Values = {}
        self.spreads: Values = {}  #: the priors' standard deviations

    def expect(self, name: str, mean: ArrayLike, spread: ArrayLike) -> None:
        """Give these unknowns their prior, and begin from its mean."""
        mean, spread = np.broadcast_arrays(np.array(mean, float, ndmin=1), spread)
        self.values[name], self.means[name] = mean.copy(), mean.copy()
        self.spreads[name] = spread.astype(float)

    def extend(self, name: str, spreads: ArrayLike) -> None:
        """Add some that are expected to be zero."""
        zeros = np.zeros_like(spreads, float)
        for group, added in ((self.values, zeros), (self.means, zeros), (self.spreads, spreads)):
            group[name] = np.append(group[name], added)

    def fit(
        self,
        misses: Callable[[Values], Floats],
        names: Collection[str],
        owners: Indices,
        owned: Collection[str],
    ) -> Floats:
        """Move the named unknowns to lessen the misses, which are in deviations. Returns those.

        Of an unknown in `owned`, element i bears only on the misses whose owner is i.
        """
        free = [(name, i) for name in names for i in np.flatnonzero(self.spreads[name]).tolist()]
        now, means, spreads = (
            np.array([group[name][index] for name, index in free])
            for group in (self.values, self.means, self.spreads)
        )

        def moved(change: Floats) -> Values:
            values = {name: value.copy() for name, value in self.values.items()}
            for (name, index), value in zip(free, now + spreads * change, strict=True):
                values[name][index] = value
            return values

        def residuals(change: Floats) -> Floats:
            return np.append(misses(moved(change)), (now - means) / spreads + change)

        def jacobian(change: Floats) -> Floats:
            """By differences. One step serves all the elements of an owned unknown."""
            here, slopes = misses(moved(change)), np.zeros((len(owners), len(free)))
            groups: dict[object, list[int]] = {}
            for column, (name, _) in enumerate(free):
                groups.setdefault(name if name in owned else column, []).append(column)
            for group in groups.values():
                step = _STEP * np.isin(np.arange(len(free)), group)
                slope = (misses(moved(change + step)) - here) / _STEP
                for column in group:
                    name, index = free[column]
                    slopes[:, column] = slope * (owners == index) if name in owned else slope
            return np.vstack([slopes, np.eye(len(free))])

        def loss(squares: Floats) -> Floats:
            """Cauchy's, so that a wild reading has next to no pull; but plain for the priors."""
            is_miss, eased = np.arange(len(squares)) < len(owners), 1 + squares / WILD**2
            cost = np.where(is_miss, WILD**2 * np.log(eased), squares)
            return np.array([cost, np.where(is_miss, 1 / eased, 1.0), 0 * squares])

        start = np.zeros(len(free))
        best = least_squares(residuals, start, jacobian, loss=loss, ftol=5e-4, max_nfev=20)
        self.values = moved(best.x)
        return best.fun[: len(owners)]
