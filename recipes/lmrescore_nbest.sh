#!/usr/bin/env bash
# Rescore the N best hypotheses of a Kaldi decode folder, in place of Kaldi's
# steps/rnnlmrescore.sh and rnnlm/lmrescore_nbest.sh.
# Usage: lmrescore_nbest.sh [options] WEIGHT OLD-LANG MODEL DATA IN-DECODE OUT-DECODE
#   --N N           hypotheses for each utterance (default: 10)
#   --inv-acwt S    LM scale at which they are chosen (default: 10)
#   --cmd, --old-lm, --num-threads, --skip-scoring, --scoring-opts   as for lmrescore.sh

source "$(dirname "$0")/common.sh"
N=10 inv_acwt=10 cmd='' old_lm='' num_threads=1 skip_scoring=false scoring_opts=''
parse_options "N inv_acwt cmd old_lm num_threads skip_scoring scoring_opts" "$@"
set -- "${arguments[@]}"
[ $# -eq 6 ] || usage 1

acwt=$(awk -v scale="$inv_acwt" 'BEGIN { printf "%.12g", (scale + 0 > 0 ? 1 / scale : 0) }')
"$recipes/lmrescore.sh" --N "$N" --acwt "$acwt" --weight "$1" --cmd "$cmd" --old-lm "$old_lm" \
  --num-threads "$num_threads" --skip-scoring "$skip_scoring" --scoring-opts "$scoring_opts" \
  --max-ngram-order 1000000 "${@:2}"
