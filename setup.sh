#!/usr/bin/env bash
# Make .venv with asrlm and the versions in constraints.txt. With --dev, add the tools for tests.
set -euo pipefail
cd "$(dirname "$0")"

[ -x .venv/bin/pip ] || "${PYTHON:-python3}" -m venv .venv
install() {
  .venv/bin/pip install --quiet --constraint constraints.txt "$@"
}

if [ "${1-}" = --dev ]; then
  install --editable '.[dev,audio,hf]'
  # KenLM checks our scores. It needs a C++ compiler, and its test is skipped without it.
  install kenlm || echo "kenlm did not build, so the comparison with it will be skipped." >&2
else
  install --editable '.'
fi
