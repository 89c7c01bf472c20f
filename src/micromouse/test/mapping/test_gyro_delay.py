import numpy as np
import pytest

from micromouse.mapping.gyro_delay import GyroDelay

TICK = 0.01


@pytest.mark.parametrize("late", [0, 3, 8])
def test_after_the_opening_spin_the_gyro_is_as_late_as_the_odometry(late):
    random, ticks = np.random.default_rng(late), np.arange(300)
    spin = 0.15 * (1 - np.cos(np.clip(ticks - 20, 0, 100) * np.pi / 50))  # 0.3 rad and back
    yaw = spin + np.sin(np.clip(ticks - 200, 0, None) / 10)
    x = 0.002 * np.clip(ticks - 150, 0, None)
    rates = np.diff(yaw, prepend=0) / TICK + 0.01 + random.normal(0, 0.003, len(ticks))
    heard = np.maximum(ticks - late, 0)

    delay = GyroDelay(cell=0.18)
    aligned = [delay.align(i * TICK, x[heard[i]], 0.0, yaw[heard[i]], rates[i]) for i in ticks]
    assert aligned[180:] == rates[heard[180:]].tolist()
