# Installs torch, whose build depends on where it comes from. Sourced by setup.sh.

readonly TORCH_VERSION=2.13.0
readonly TORCH_CPU_INDEX=${TORCH_CPU_INDEX:-https://download.pytorch.org/whl/cpu}

install_torch() {
    if [[ $1 == cuda ]]; then
        # With three signs, the CPU build of the same release does not count.
        uv pip install --constraints $lock "torch===$TORCH_VERSION"
        return
    fi
    # PyPI has no "+cpu" versions, so neither line can start a CUDA download. The first finds a
    # wheel where pip is set up with a mirror or a folder of wheels.
    local wheel=(install --no-deps --no-compile "torch==$TORCH_VERSION+cpu")
    pip "${wheel[@]}" &>/dev/null || pip "${wheel[@]}" --index-url "$TORCH_CPU_INDEX" ||
        fail "could not install torch's CPU build from $TORCH_CPU_INDEX. Set TORCH_CPU_INDEX to a mirror."
}
