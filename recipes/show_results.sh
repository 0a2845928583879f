#!/usr/bin/env bash
# Print a table of the folders that evaluate.sh wrote.
# Usage: show_results.sh DIR...

source "$(dirname "$0")/common.sh"
[ $# -ge 1 ] || usage 1

row='%-14s %10s %8s %8s %9s\n'
# shellcheck disable=SC2059
printf "$row" system perplexity OOVs "dev WER" "test WER"
for dir; do
  [ -s "$dir/ppl.txt" ] || die "$dir has no results. Run its stage first."
  read -r perplexity oovs < <(
    sed -n '$s/.*: perplexity \([^,]*\),.* \([0-9]*\) OOVs)$/\1 \2/p' "$dir/ppl.txt"
  )
  read -r _ dev _ <"$dir/dev.wer"
  read -r _ test _ <"$dir/test.wer"
  # shellcheck disable=SC2059
  printf "$row" "$(basename "$dir")" "$perplexity" "$oovs" "$dev" "$test"
done
