#!/usr/bin/env bash
# Makes the README's animation: the demo's episode, without and with recovery.
set -euo pipefail
cd "$(dirname "$0")/.."

out=$(mktemp -d)
trap 'rm -r "$out"' EXIT
.venv/bin/capable eval --policy scripted --method none capable --fault lock:joint3 \
    --tasks libero_object:0 --episodes 1 --workers 1 --video --out "$out"
ffmpeg=$(.venv/bin/python -c "import imageio_ffmpeg; print(imageio_ffmpeg.get_ffmpeg_exe())")
# Twice as fast, and with one small palette, to keep the file short.
"$ffmpeg" -loglevel error -y -i "$out"/videos/*.mp4 -filter_complex \
    "setpts=PTS/2,fps=10,hqdn3d,split[a][b];[a]palettegen=96[p];[b][p]paletteuse=dither=none" \
    docs/recovery.gif
