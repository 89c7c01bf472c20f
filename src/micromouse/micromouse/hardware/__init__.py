"""Real robots: their driver, their calibration, and emulators to rehearse on."""
