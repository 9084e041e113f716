# Names one tick, as a request for its camera images does.
std_msgs/Header header
uint32 episode
uint32 tick
