# Makes the venv an ament prefix, as a colcon workspace's install folder is. Sourced by setup.sh.

write_overlay() {
    register_package
    write_local_setup
    # The ROS wheels put the venv's libraries on the search path themselves; a sourced ROS does not.
    if [[ ${ROS_DISTRO:-} ]]; then
        printf '#!/bin/bash\n. %q\nexec %q "$@"\n' \
            "$venv/local_setup.sh" "$venv/lib/capable_ros/capable" >"$venv/bin/capable"
    fi
}

# An editable install leaves out the data files, and puts no executables where launch_ros looks.
register_package() {
    local share=$venv/share/capable_ros lib=$venv/lib/capable_ros node
    local index=$venv/share/ament_index/resource_index/packages
    rm -rf "$share" "$lib"
    mkdir -p "$share" "$lib" "$index"
    cp resource/capable_ros "$index"
    cp -R launch package.xml "$share"
    for node in capable capable_ros/nodes/*_node.py; do
        cp "$venv/bin/$(basename "$node" .py)" "$lib"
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
