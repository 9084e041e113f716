# Where the joint reference should be at the end of this tick.
# The stamp is when history began this tick. Every stage passes it on.
std_msgs/Header header
uint32 episode
uint32 tick
string[] name
float64[] position # rad
float64[] velocity # the mean over the tick, rad per second of the policy's
float64 gripper    # negative opens, positive closes, zero keeps
string notice      # why the controller holds the arm; else empty
