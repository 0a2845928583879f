# Sourced by every step and run.sh.
# shellcheck shell=bash

set -euo pipefail

recipes=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# shellcheck disable=SC2034
real_data=${ASRLM_DATA:-$recipes/../../shared/data}

# The checkout's own environment comes first, if setup.sh has made one.
if [ -x "$recipes/../.venv/bin/asrlm" ]; then
  PATH=$recipes/../.venv/bin:$PATH
fi

die() {
  echo "error: $*" >&2
  exit 1
}

# A wrong name should not come to light only after the training.
require_files() {
  local file
  for file; do
    [ -e "$file" ] || die "'$file' does not exist. Name your own files; see $0 --help."
  done
}

# require_modules INSTALL-COMMAND module ...
require_modules() {
  local module
  for module in "${@:2}"; do
    python -c "import importlib.util as u, sys; sys.exit(not u.find_spec('$module'))" ||
      die "$module is not installed. In $(dirname "$recipes"), run: $1"
  done
}

# Print the comment that opens the calling script, and exit with status $1.
usage() {
  sed -n '2,/^$/s/^# \{0,1\}//p' "$0" >&2
  exit "$1"
}

# parse_options "name ..." "$@"
# As in Kaldi, `--some-name value` sets $some_name. What follows the options goes into $arguments.
parse_options() {
  local known=" $1 " name
  shift
  while [[ ${1-} == -?* ]]; do
    [[ $1 != --help && $1 != -h ]] || usage 0
    name=${1#--}
    name=${name//-/_}
    [[ $known == *" $name "* ]] || die "unknown option $1. See $0 --help."
    [ $# -ge 2 ] || die "$1 needs a value."
    printf -v "$name" %s "$2"
    shift 2
  done
  # shellcheck disable=SC2034
  arguments=("$@")
}

# begin N TITLE: whether stage N is between $stage and $stop_stage. If so, announce it.
begin() {
  # shellcheck disable=SC2154
  [[ $stage$stop_stage =~ ^[0-9]+$ ]] || die "--stage and --stop-stage take numbers."
  [ "$stage" -le "$1" ] && [ "$1" -le "$stop_stage" ] && echo "== Stage $1: $2" >&2
}

# logged FILE command ...: show the command's messages and keep them in FILE.
logged() {
  local log=$1
  shift
  mkdir -p "$(dirname "$log")"
  echo "# $*" >"$log"
  "$@" 2>&1 | tee -a "$log" >&2
}

command -v asrlm >/dev/null || die "asrlm is not installed. Run $(dirname "$recipes")/setup.sh."
