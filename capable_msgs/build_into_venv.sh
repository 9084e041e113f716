#!/bin/sh
# Builds capable_msgs into a venv that holds the ROS wheels, or beside a sourced ROS.
set -eu

if [ $# -ne 1 ] || [ ! -x "$1/bin/python" ]; then
  echo "usage: $0 VENV, where VENV holds the ROS wheels or ROS is sourced" >&2
  exit 2
fi
venv=$(cd "$1" && pwd)
source=$(cd "$(dirname "$0")" && pwd)

# ament and rosidl split paths at spaces and colons, so they get plain ones through links.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
ln -s "$venv" "$work/venv"
cp -R "$source" "$work/source"
prefix=$work/venv

export AMENT_PREFIX_PATH="$prefix${AMENT_PREFIX_PATH:+:$AMENT_PREFIX_PATH}"
export CMAKE_PREFIX_PATH="$AMENT_PREFIX_PATH${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
export PATH="$prefix/bin:$PATH"
if ! {
  cmake -S "$work/source" -B "$work/build" -Wno-dev -DBUILD_TESTING=OFF \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DPython3_EXECUTABLE="$prefix/bin/python" \
    -DCMAKE_PROJECT_INCLUDE="$work/source/wheels.cmake" &&
    cmake --build "$work/build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" &&
    cmake --install "$work/build"
} >"$work/log" 2>&1; then
  tail -n 40 "$work/log" >&2
  echo "error: capable_msgs did not build; it needs cmake, make, a C++ compiler and Python's headers." >&2
  exit 1
fi
