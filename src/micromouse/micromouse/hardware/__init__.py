"""The serial base and its calibration."""
