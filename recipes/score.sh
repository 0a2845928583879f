#!/usr/bin/env bash
# Write Kaldi's wer_LMWT_WIP files into a decode folder, and print the best.
# Usage: score.sh [--min-lmwt N] [--max-lmwt N] DATA LANG DECODE

source "$(dirname "$0")/common.sh"
min_lmwt=7 max_lmwt=17
parse_options "min_lmwt max_lmwt" "$@"
set -- "${arguments[@]}"
[ $# -eq 3 ] || usage 1

logged "$3/log/score.log" asrlm lattice grid "$3" --words "$2/words.txt" --ref "$1/text" \
  --min-lmwt "$min_lmwt" --max-lmwt "$max_lmwt" -o "$3/log/grid.txt"
while IFS=: read -r name line; do
  echo "$line" >"$3/$name"
done <"$3/log/grid.txt"
LC_ALL=C sort -s -k2,2g "$3/log/grid.txt" | sed -n 1p
