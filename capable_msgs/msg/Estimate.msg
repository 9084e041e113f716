# What the arm can still do.
# The stamp is when history began this tick. Every stage passes it on.
std_msgs/Header header
uint32 episode
uint32 tick
string[] name
# The share of a commanded step that each joint realises, by direction: 1 healthy, 0 stuck.
float64[] capability_negative
float64[] capability_positive
float64[] latent
bool restarted # the estimator began afresh on this tick
