"""Following a trajectory: the controller, the drive model and the safety supervisor."""
