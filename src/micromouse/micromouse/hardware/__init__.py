"""Real robots: their driver, and emulators to rehearse on."""
