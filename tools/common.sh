# shellcheck shell=bash
# shellcheck disable=SC2034  # The scripts that source this file use its variables.
# Sourced by every script of the project.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/hbdao
readonly root cache

fail() {
  echo "error: $*" >&2
  exit 1
}

# cached FOLDER COMMAND...: unless FOLDER exists, runs `COMMAND... SCRATCH` and renames SCRATCH to
# FOLDER, so that an interrupted or concurrent run never leaves half of it.
cached() {
  local folder=$1
  shift
  [[ -d $folder ]] && return
  mkdir -p "$cache"
  (
    flock 9
    [[ -d $folder ]] && exit
    rm -rf "$folder.partial"
    mkdir "$folder.partial"
    "$@" "$folder.partial" >&2
    mv "$folder.partial" "$folder"
  ) 9>"$folder.lock"
}
