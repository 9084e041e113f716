# What set-up needs of the machine. Sourced by setup.sh.

fail() {
    echo "error: $*" >&2
    exit 2
}

# Prints the interpreter that the venv is made from. A sourced ROS decides it: rclpy is compiled.
find_python() {
    local probe='import sys; sys.exit(not (3, 10) <= sys.version_info[:2] <= (3, 12))'
    local candidates=(python3 python3.12 python3.11 python3.10) wanted="Python 3.10 to 3.12" python
    if [[ ${ROS_DISTRO:-} ]]; then
        probe="import rclpy.node; $probe"
        candidates=(/usr/bin/python3 "${candidates[@]}")
        wanted+=" that imports the rclpy of the sourced ROS ($ROS_DISTRO)"
    fi
    [[ ${PYTHON:-} ]] && candidates=("$PYTHON")
    for python in "${candidates[@]}"; do
        if "$python" -c "$probe" 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    fail "found no $wanted (tried ${candidates[*]}). Name one with PYTHON=/path/to/python."
}

# Stops before any download, naming every missing system package at once.
check_system() {
    local python=$1 profile=$2 missing=()
    local headers='import sysconfig; open(sysconfig.get_path("include") + "/Python.h")'
    command -v c++ >/dev/null || missing+=(build-essential)
    command -v cmake >/dev/null || missing+=(cmake)
    "$python" -c "$headers" 2>/dev/null || missing+=(python3-dev)
    "$python" -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
    if [[ $profile == full ]]; then
        has_library "$python" libGL.so.1 || missing+=(libgl1)
        has_library "$python" libEGL.so.1 || missing+=(libegl1 libgl1-mesa-dri)
        has_library "$python" libglib-2.0.so.0 || missing+=(libglib2.0-0)
    fi
    ((${#missing[@]} == 0)) ||
        fail "system packages are missing. On Debian or Ubuntu: sudo apt-get install ${missing[*]}"
}

has_library() {
    "$1" -c "import ctypes; ctypes.CDLL('$2')" 2>/dev/null
}
