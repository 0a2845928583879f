#!/usr/bin/env bash
# Tune some models on one decode folder, rescore that and another, and measure their perplexity.
# DIR gets asrlm.toml, {dev,test}.{txt,wer} and ppl.txt.
# Usage: evaluate.sh [--dev-ref FILE] [--test-ref FILE] WORDS OLD-LM DEV-DECODE TEST-DECODE \
#          PERPLEXITY-TEXT DIR MODEL...
# The references are the file `text` in each decode folder, unless the options name others.

source "$(dirname "$0")/common.sh"
dev_ref='' test_ref=''
parse_options "dev_ref test_ref" "$@"
set -- "${arguments[@]}"
[ $# -ge 7 ] || usage 1
words=$1 old_lm=$2 dev=$3 test=$4 text=$5 dir=$6
dev_ref=${dev_ref:-$dev/text} test_ref=${test_ref:-$test/text}
models=()
for model in "${@:7}"; do
  models+=(--lm "$model")
done

score() {
  local name=$1 decode=$2 reference=$3
  logged "$dir/log/rescore.$name.log" \
    asrlm rescore "$decode" --config "$dir/asrlm.toml" -o "$dir/$name.txt"
  asrlm wer "$reference" "$dir/$name.txt" -o "$dir/$name.wer"
}

rm -f "$dir"/{dev.wer,test.wer,ppl.txt} # A failed run must not leave an earlier one's figures.
logged "$dir/log/tune.log" asrlm tune "$dev" --ref "$dev_ref" --words "$words" \
  --old-lm "$old_lm" "${models[@]}" -o "$dir/asrlm.toml"
score dev "$dev" "$dev_ref"
score test "$test" "$test_ref"
asrlm ppl "$text" "${models[@]}" -o "$dir/ppl.txt"
