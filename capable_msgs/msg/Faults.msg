# The truth, for the lock injector, for scoring and for the oracle. No other stage may read it.
# It holds from this tick on. A fault acts once its onset is reached, and until a list lacks it.
std_msgs/Header header
uint32 episode
uint32 tick
Fault[] faults
