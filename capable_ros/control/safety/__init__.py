"""The driver's last word, the same in simulation and on hardware. Times are the wall clock's."""
