#!/usr/bin/env bash
# Train a 4-gram and an RNNLM, tune them on dev lattices and rescore test lattices.
# Usage: run.sh [options]
#   --data DIR          laid out as docs/recipes.md says (default: $ASRLM_DATA/librispeech)
# or name your own files, which replace those in DIR:
#   --text FILE         training text, a sentence a line
#   --dev-text FILE     held-out text
#   --words FILE        the decoder's words.txt
#   --old-lm FILE       the decoder's ARPA model
#   --dev-decode DIR, --test-decode DIR   Kaldi decode folders
#   --dev-ref FILE, --test-ref FILE       references, if not `text` in those folders
# and:
#   --exp DIR           where everything is written (default: exp, beside this script)
#   --max-minutes M     time for the RNNLM (default: 30)
#   --ngram-options "...", --rnnlm-options "..."   for the two training commands
#   --stage N, --stop-stage N   1 n-gram, 2 RNNLM, 3 first pass, 4 rescore with the n-gram,
#                               5 with the RNNLM too, 6 table

here=$(dirname "$0")
source "$here/../../recipes/common.sh"
data=$real_data/librispeech exp=$here/exp
text='' dev_text='' words='' old_lm='' dev_decode='' test_decode='' dev_ref='' test_ref=''
stage=1 stop_stage=6 max_minutes=30 ngram_options="--order 4 --prune 0 0 1" rnnlm_options=''
parse_options "data exp text dev_text words old_lm dev_decode test_decode dev_ref test_ref \
  stage stop_stage max_minutes ngram_options rnnlm_options" "$@"
[ ${#arguments[@]} -eq 0 ] || usage 1

"$recipes/train_and_rescore.sh" --stage "$stage" --stop-stage "$stop_stage" \
  --ngram-options "$ngram_options" --rnnlm-options "--max-minutes $max_minutes $rnnlm_options" \
  --dev-ref "$dev_ref" --test-ref "$test_ref" \
  "${text:-$data/lm-train.txt.xz}" "${dev_text:-$data/lm-dev.txt}" \
  "${words:-$data/kaldi/words.txt}" "${old_lm:-$data/kaldi/old.arpa.gz}" \
  "${dev_decode:-$data/kaldi/dev}" "${test_decode:-$data/kaldi/test}" "$exp"
