#!/usr/bin/env bash
# Train an n-gram as DIR/lm.arpa.gz.
# Usage: train_ngram.sh TEXT DIR [options of `asrlm ngram train`]

source "$(dirname "$0")/common.sh"
[ $# -ge 2 ] || usage 1

logged "$2/log/train.log" asrlm ngram train "$1" -o "$2/lm.arpa.gz" "${@:3}"
