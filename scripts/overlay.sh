# Makes the venv an ament prefix, as a colcon workspace's install folder is. Sourced by setup.sh.

write_overlay() {
    link_nodes
    write_local_setup
    # The ROS wheels put the venv's libraries on the search path themselves; a sourced ROS does not.
    if [[ ${ROS_DISTRO:-} ]]; then
        printf '#!/bin/bash\n. %q\nexec %q -m capable_ros "$@"\n' \
            "$venv/local_setup.sh" "$venv/bin/python" >"$venv/bin/capable"
    fi
}

# launch_ros and `ros2 run` look for a package's executables in lib/<package>.
link_nodes() {
    local node
    rm -rf "$venv/lib/capable_ros"
    mkdir "$venv/lib/capable_ros"
    for node in capable capable_ros/nodes/*_node.py; do
        node=$(basename "$node" .py)
        ln -s "../../bin/$node" "$venv/lib/capable_ros/$node"
    done
}

write_local_setup() {
    local site
    site=$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
    {
        echo "# Source this after ROS, so that ros2 and the nodes it launches find this venv."
        prepend PATH "$venv/bin"
        prepend AMENT_PREFIX_PATH "$venv"
        prepend LD_LIBRARY_PATH "$venv/lib"
        # ros2 runs on the system's Python, which reads none of the venv's .pth files. Pinocchio's
        # wheels install under a prefix of their own.
        prepend PYTHONPATH "$PWD:$site:$site/cmeel.prefix/${site#"$venv"/}"
    } >"$venv/local_setup.sh"
    # colcon's setup files chain to an underlay by these names.
    ln -sf local_setup.sh "$venv/local_setup.bash"
    ln -sf local_setup.sh "$venv/local_setup.zsh"
}

prepend() {
    printf 'export %s=%q"${%s:+:$%s}"\n' "$1" "$2" "$1" "$1"
}
