"""Racing lines, velocity profiles and tracking."""
