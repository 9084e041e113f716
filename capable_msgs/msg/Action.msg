# Translation 3, rotation vector 3 and gripper (-1 opens, +1 closes), each in [-1, 1].
# The stamp is when history began this tick. Every stage passes it on.
std_msgs/Header header
uint32 episode
uint32 tick
float64[7] proposed # the frozen policy's
float64[7] executed # after the residual; equal to the proposed one before that stage
float64 phase       # position in the chunk, in [0, 1)
bool waiting        # the policy had no action ready, and this one holds the arm
