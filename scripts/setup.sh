#!/usr/bin/env bash
# Installs into .venv, and writes nothing outside the checkout. The Makefile calls it.
#   setup.sh full | robot | franka-sim | lock [uv options]
set -euo pipefail
shopt -s nullglob
cd -P "$(dirname "$0")/.."
source scripts/prerequisites.sh
source scripts/torch.sh
source scripts/overlay.sh

readonly venv=$PWD/.venv lock=requirements/lock.txt stamps=$PWD/.venv/stamps

# The venv hard-links to the cache, so the cache costs little space and a retry resumes.
export UV_CACHE_DIR=${UV_CACHE_DIR:-$venv/cache} UV_SYSTEM_CERTS=true UV_PYTHON_DOWNLOADS=never
export UV_PYTHON=$venv/bin/python PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

# uv leaves lock files in the temporary folder.
uv() { mkdir -p "$venv/tmp" && TMPDIR=$venv/tmp "$venv/bin/uv" "$@"; }
pip() { "$venv/bin/python" -m pip "$@"; }

# once NAME INPUTS COMMAND...: runs the command unless it last succeeded with the same inputs.
once() {
    local name=$1 inputs=$2
    shift 2
    [[ -f $stamps/$name && $(<"$stamps/$name") == "$inputs" ]] && return
    echo "== $name"
    rm -f "$stamps/$name"
    "$@"
    echo "$inputs" >"$stamps/$name"
}

digest() {
    find "$@" -type f -not -path '*/__pycache__/*' -exec sha256sum {} + | LC_ALL=C sort | sha256sum
}

make_venv() {
    local profile=$1 python origin="in $PWD with ${ROS_DISTRO:-no} ROS sourced"
    if [[ -f $stamps/origin && $(<"$stamps/origin") != "$origin" ]]; then
        fail ".venv was made $(<"$stamps/origin"), not $origin. Go back to that, or remove .venv."
    fi
    if [[ -x $venv/bin/uv ]]; then
        [[ -z ${PYTHON:-} || $("$PYTHON" -V) == $("$venv/bin/python" -V) ]] ||
            fail ".venv has $("$venv/bin/python" -V). Remove .venv to use $PYTHON."
        [[ -f $stamps/$profile ]] || check_system "$venv/bin/python" "$profile"
    else
        python=$(find_python)
        check_system "$python" "$profile"
        # A sourced ROS's Python packages need the system's: empy, lark and others.
        "$python" -m venv ${ROS_DISTRO:+--system-site-packages} "$venv"
        awk '/^[^ #]/ { wanted = /^uv==/ } wanted' $lock >"$venv/uv.txt"
        pip install --quiet --ignore-installed --require-hashes -r "$venv/uv.txt"
    fi
    mkdir -p "$stamps"
    echo "$origin" >"$stamps/origin"
}

# Installs the part of the lock that the arguments of `uv pip compile` need, and nothing unlocked.
install_locked() {
    uv pip compile --quiet --constraints $lock --excludes requirements/excluded.in "$@" |
        uv pip install --no-deps --require-hashes --constraints $lock --no-build-isolation -r - ||
        fail "the packages did not install: see above. If a dependency has changed, run 'make lock'."
}

install_packages() {
    local ros=(requirements/ros.in)
    [[ ${ROS_DISTRO:-} ]] && ros=()
    # First the locked setuptools, which builds the few packages that have no wheel.
    install_locked requirements/tools.in
    install_locked setup.py "${ros[@]}" "$@"
}

install_project() {
    uv pip install --quiet --no-deps --no-build-isolation --reinstall --editable .
    write_overlay
}

# Where Python may not write bytecode, every node would compile its libraries at each start.
# Some libraries ship files for a newer Python; those fail to compile, and are never imported.
compile_bytecode() {
    "$venv/bin/python" -W ignore -m compileall -qq -j 0 -x '/site-packages/.*/tests?/' \
        "$venv"/lib/python3*/site-packages capable_ros || true
}

install_franka_sim() {
    uv venv --quiet --clear "$venv/franka-sim"
    uv pip sync --quiet --compile-bytecode --python "$venv/franka-sim/bin/python" \
        --require-hashes requirements/franka-sim.txt
}

set_up() {
    local profile=$1 torch=cpu
    shift
    # A build that was asked for once stays until the other is asked for.
    [[ -f $stamps/torch ]] && read -r torch _ <"$stamps/torch"
    torch=${TORCH:-$torch}
    [[ $torch == cpu || $torch == cuda ]] || fail "TORCH is '$torch'. Choose from cpu, cuda."
    make_venv "$profile"
    once "$profile" "$(digest setup.py requirements)" install_packages "$@"
    [[ $profile == robot ]] || once torch "$torch $TORCH_VERSION" install_torch "$torch"
    once capable_msgs "$(digest capable_msgs) $(grep -E '^(numpy|ros-)' $lock | sha256sum)" \
        bash capable_msgs/build_into_venv.sh "$venv"
    once capable_ros "$(digest setup.py package.xml launch scripts) $(ls capable_ros/nodes/*_node.py)" \
        install_project
    once bytecode "$(digest "$stamps" -not -name bytecode -not -name franka-sim)" compile_bytecode
}

# uv keeps the pins of the file that it overwrites, unless an option says to upgrade.
write_locks() {
    local compile=(uv pip compile --quiet --universal --python-version 3.10 --generate-hashes
        --custom-compile-command "make lock" "$@")
    "${compile[@]}" setup.py --all-extras requirements/{ros,tools,torch}.in \
        --excludes requirements/excluded.in --output-file $lock
    "${compile[@]}" requirements/franka-sim.in --output-file requirements/franka-sim.txt
}

case ${1:-} in
full) set_up full --all-extras requirements/torch.in ;;
robot) set_up robot --extra franka ;;
franka-sim) once franka-sim "$(digest requirements/franka-sim.txt)" install_franka_sim ;;
lock)
    [[ -x $venv/bin/uv ]] || make_venv robot
    write_locks "${@:2}"
    ;;
*) fail "choose from full, robot, franka-sim, lock." ;;
esac
