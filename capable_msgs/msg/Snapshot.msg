# The arm at the start of a tick. Units are m, rad and the policy's seconds, in the base frame.
# The stamp is when history began this tick. Every stage passes it on.
std_msgs/Header header
uint32 episode
uint32 tick
builtin_interfaces/Time state_stamp # of the joint state that was sampled
float64 progress         # tick / the episode's length

string[] name            # the order of every per-joint array
float64[] position
float64[] velocity
float64[2] fingers       # each finger's distance from the middle
float64[3] tool_position
float64[9] tool_rotation # row by row
float64[] jacobian       # 6 rows, linear first, of one column a joint

# The tick that led here.
float64[7] last_proposed
float64[7] last_executed
float64 last_phase
bool last_waiting
float64[] commanded      # the step of the reference, before the lock injector
float64[] realised       # the step of the measured position
float64[] servo_error    # reference minus measured position
float64[6] tool_step     # translation and rotation vector
bool trusted             # false on the first tick, and if the driver stepped in
