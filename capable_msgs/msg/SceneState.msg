# The simulator's state at the start of a tick, for stand-in policies, cameras and the viewer.
std_msgs/Header header
uint32 episode
uint32 tick
float64[] qpos     # MuJoCo's, for the whole scene
float64[] fixtures # position 3 and quaternion 4 (w first) of each fixture
bool[] satisfied   # for each of the task's goal predicates
