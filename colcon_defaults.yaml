# colcon stops searching at a package, so it must be told of the one inside this one.
build:
  base-paths: [., capable_msgs]
list:
  base-paths: [., capable_msgs]
test:
  base-paths: [., capable_msgs]
