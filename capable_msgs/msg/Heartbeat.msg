# A stage is alive.
std_msgs/Header header
string stage
uint32 pid      # tells a restarted stage from the one before
uint32 episode  # the last one that it has taken up
uint32 tick     # the last one that it has handled
string method   # empty for a stage that every method shares
string problem  # why it cannot run an episode; empty if it can
