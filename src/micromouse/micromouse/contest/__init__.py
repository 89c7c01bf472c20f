"""The race's state machine, rules and scoring."""
