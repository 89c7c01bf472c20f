# How a contest stands. Times are in seconds; one that does not exist yet is NaN.

std_msgs/Header header
bool running
string phase
string message       # why the race waits, or how it ended
bool finished        # the search and every speed run were completed
float64 elapsed
uint32 search_moves
float64 search_time
float64[] run_times  # each from leaving the start cell to entering the goal
float64 best_run
float64 score        # under the race's rules; lower is better
