#!/usr/bin/env bash
# Set everything up, then run the linters and the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")"

./setup.sh --dev
PATH=$PWD/.venv/bin:$PATH
ruff check
ruff format --check
mypy
lint-imports
if command -v shellcheck >/dev/null; then
  shellcheck ./*.sh .ci/* recipes/*.sh egs/*/run.sh
else
  echo "shellcheck is not installed, so the shell scripts are not checked." >&2
fi

# Numba's cache misses changes to the kernels that a kernel calls, so the tests start without one.
NUMBA_CACHE_DIR=$(mktemp -d)
trap 'rm -rf "$NUMBA_CACHE_DIR"' EXIT
NUMBA_CACHE_DIR=$NUMBA_CACHE_DIR NUMBA_BOUNDSCHECK=1 pytest "$@"
