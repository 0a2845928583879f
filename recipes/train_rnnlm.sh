#!/usr/bin/env bash
# Train an RNNLM into DIR.
# Usage: train_rnnlm.sh TEXT DEV-TEXT DIR [options of `asrlm rnnlm train`]

source "$(dirname "$0")/common.sh"
[ $# -ge 3 ] || usage 1

logged "$3/log/train.log" asrlm rnnlm train "$1" --dev "$2" -o "$3" "${@:4}"
