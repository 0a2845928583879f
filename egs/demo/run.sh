#!/usr/bin/env bash
# The whole pipeline on a small made-up corpus, offline, in a minute or two.
# It leaves lattice.txt and asrlm.toml beside this script, for `asrlm rescore lattice.txt`.
# Usage: run.sh [--stage N] [--stop-stage N]
#   1 n-gram, 2 RNNLM, 3 first pass, 4 rescore with the n-gram, 5 with the RNNLM too, 6 table

source "$(dirname "$0")/../../recipes/common.sh"
stage=1 stop_stage=6
parse_options "stage stop_stage" "$@"
[ ${#arguments[@]} -eq 0 ] || usage 1
cd "$(dirname "$0")"

"$recipes/train_and_rescore.sh" --stage "$stage" --stop-stage "$stop_stage" \
  --rnnlm-options "--embedding 64 --cells 128 --class-count 100 --batch-size 16 --epochs 5 \
    --learning-rate 0.01 --dropout 0.1 --overwrite" \
  data/train.txt.gz data/dev.txt data/words.txt data/old.arpa data/dev data/test exp

if [ "$stage" -le 5 ] && [ "$stop_stage" -ge 5 ]; then
  gunzip -c data/test/lat.1.gz >lattice.txt
  # The tuned file names its paths from three folders further down.
  sed 's|"\.\./\.\./\.\./|"|; s|"\.\./\.\./|"exp/|' exp/results/n-gram+RNNLM/asrlm.toml >asrlm.toml
fi
