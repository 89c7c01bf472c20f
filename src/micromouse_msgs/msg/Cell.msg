# A cell of the maze, counted from the south-west corner.
uint16 x
uint16 y
