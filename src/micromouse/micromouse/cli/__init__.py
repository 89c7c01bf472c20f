"""The commands of `micromouse`."""
