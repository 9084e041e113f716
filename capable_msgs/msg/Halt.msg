# A stage asks the driver to end the episode.
std_msgs/Header header
uint32 episode
uint32 tick
string stage
string reason
bool error # false if the policy has simply ended
