string family    # lock, softlock, damping, friction, authority or range
string joint
float64 severity
uint32 onset     # the episode's first tick on which it acts
