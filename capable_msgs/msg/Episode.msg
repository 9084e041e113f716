# What the driver is about to run. Each start and each reset publishes one with a higher number.
std_msgs/Header header
uint32 episode
uint32 length       # ticks, at most
bool lockstep       # ticks follow each other without regard to the clock
float64 period      # of a tick, in the policy's seconds
float64 speed_scale # in real time a tick lasts period / speed_scale

string arm          # panda or fr3
string joint_prefix # of every joint name, such as "panda_"
float64[16] tool    # the transform from the flange to the tool, row by row
float64[7] stiffness # of the position servo, Nm/rad, from joint1 to joint7
string settings     # JSON, by section: this driver's defaults, which a user's config overrides

# In simulation only. On hardware the task is empty.
string task
uint32 start_state
uint32 seed
float64 idle_gripper     # the gripper's command while the scene settles
string instruction
float64[3] base_position # of the arm in the simulator's world, m
