# What the driver does with the arm. It never names an injected fault.
uint8 IDLE=0     # holding, and waiting for a start
uint8 STARTING=1 # holding until every stage has taken up the episode
uint8 RUNNING=2
uint8 STOPPED=3  # holding, for the reason in the notice
uint8 FINISHED=4 # the task is done, the policy has ended, or the episode's length is reached
uint8 HOMING=5
uint8 REFLEX=6   # the robot stopped itself, and needs recovery

std_msgs/Header header
uint32 episode
uint32 tick      # how many references it has taken in this episode
uint8 state
bool ready       # a start would be accepted
bool overridden  # it held or limited the arm, in place of following the last reference
bool success     # the task's goal holds; simulation only
bool error       # it stopped because something went wrong
string notice    # why it holds, limits or is not ready
builtin_interfaces/Time state_stamp # joint states from this stamp on come after the last reference
float64 robot_time # s, by the robot's or the simulator's own clock
