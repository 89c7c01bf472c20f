"""What the tests and the benchmarks share. A checkout has it; the wheel does not."""
