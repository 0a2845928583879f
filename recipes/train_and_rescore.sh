#!/usr/bin/env bash
# From text and decode folders to a table of perplexity and WER.
# Usage: train_and_rescore.sh [options] TEXT DEV-TEXT WORDS OLD-LM DEV-DECODE TEST-DECODE DIR
#   --stage N, --stop-stage N   1 n-gram, 2 RNNLM, 3 first pass, 4 rescore with the n-gram,
#                               5 with the RNNLM too, 6 table
#   --ngram-options "..."       for `asrlm ngram train`
#   --rnnlm-options "..."       for `asrlm rnnlm train`
#   --dev-ref FILE, --test-ref FILE   references, if not `text` in the decode folders

source "$(dirname "$0")/common.sh"
stage=1 stop_stage=6 ngram_options='' rnnlm_options='' dev_ref='' test_ref=''
parse_options "stage stop_stage ngram_options rnnlm_options dev_ref test_ref" "$@"
set -- "${arguments[@]}"
[ $# -eq 7 ] || usage 1
text=$1 dev_text=$2 words=$3 old_lm=$4 dev=$5 test=$6 dir=$7
dev_ref=${dev_ref:-$dev/text} test_ref=${test_ref:-$test/text}
ngram=$dir/ngram/lm.arpa.gz rnnlm=$dir/rnnlm

require_files "$text" "$dev_text"
[ "$stop_stage" -lt 3 ] || require_files "$words" "$old_lm" "$dev" "$test" "$dev_ref" "$test_ref"

evaluate() {
  "$recipes/evaluate.sh" --dev-ref "$dev_ref" --test-ref "$test_ref" \
    "$words" "$old_lm" "$dev" "$test" "$dev_text" "$dir/results/$1" "${@:2}"
}

if begin 1 "train the n-gram"; then
  read -ra options <<<"$ngram_options"
  "$recipes/train_ngram.sh" "$text" "$dir/ngram" ${options[@]+"${options[@]}"}
fi
if begin 2 "train the RNNLM"; then
  read -ra options <<<"$rnnlm_options"
  "$recipes/train_rnnlm.sh" "$text" "$dev_text" "$rnnlm" ${options[@]+"${options[@]}"}
fi
if begin 3 "tune and score the first pass"; then
  evaluate first-pass "$old_lm" # Replacing a model by itself leaves only scale and penalty to tune.
fi
if begin 4 "rescore with the n-gram"; then
  evaluate n-gram "$ngram"
fi
if begin 5 "rescore with the RNNLM, alone and with the n-gram"; then
  evaluate RNNLM "$rnnlm"
  evaluate n-gram+RNNLM "$ngram" "$rnnlm"
fi
if begin 6 "results"; then
  "$recipes/show_results.sh" "$dir"/results/{first-pass,n-gram,RNNLM,n-gram+RNNLM}
fi
