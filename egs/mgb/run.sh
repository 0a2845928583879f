#!/usr/bin/env bash
# The language models of the Aalto system for Arabic broadcasts (Smit et al. 2017), from raw text.
# Usage: run.sh [--config FILE] --text FILE --dev-text FILE --test-text FILE [options]
#   --config FILE       sets any of these options, as name=value; see conf/. Options override it.
#   --exp DIR           where everything is written (default: exp, beside this script)
#   --normalize-options "..."   (default: --language ar --script buckwalter)
#   --subwords N, --contexts N, --classes N   (default: 8000, 8000000 and 2000)
#   --rnnlm-options "..."       added to each Aalto preset
#   --stage N, --stop-stage N   1 normalise, 2 subwords, 3 lexicons, 4 n-grams, 5 classes,
#                               6 RNNLMs, 7 perplexities, 8 rescoring, 9 combination
# The last two stages run if these are given:
#   --dev-decode DIR, --test-decode DIR   Kaldi decode folders
#   --words FILE, --old-lm FILE           the decoder's words.txt and ARPA model
#   --dev-ref FILE, --test-ref FILE       references, if not `text` in those folders

here=$(dirname "$0")
source "$here/../../recipes/common.sh"
config='' text='' dev_text='' test_text='' exp=$here/exp stage=1 stop_stage=9
normalize_options="--language ar --script buckwalter" rnnlm_options=''
subwords=8000 contexts=8000000 classes=2000
dev_decode='' test_decode='' words='' old_lm='' dev_ref='' test_ref=''
names="config text dev_text test_text exp stage stop_stage normalize_options rnnlm_options \
  subwords contexts classes dev_decode test_decode words old_lm dev_ref test_ref"
parse_options "$names" "$@"
if [ -n "$config" ]; then
  require_files "$config"
  # shellcheck disable=SC1090
  source <(tr -d '\r' <"$config")
  parse_options "$names" "$@"
fi
[[ ${#arguments[@]} -eq 0 && -n $text && -n $dev_text && -n $test_text ]] || usage 1
require_files "$text" "$dev_text" "$test_text"
if [ -n "$dev_decode$test_decode" ]; then
  dev_ref=${dev_ref:-$dev_decode/text} test_ref=${test_ref:-$test_decode/text}
  require_files "$dev_decode" "$test_decode" "$words" "$old_lm" "$dev_ref" "$test_ref"
elif [[ $stop_stage == [89] ]]; then
  stop_stage=7
fi
train=$exp/data/train.txt pieces=$exp/data/subwords.model

units_of() {
  if [ "$1" = subword ]; then echo "$pieces"; else echo "$1"; fi
}

if begin 1 "normalise"; then
  read -ra options <<<"$normalize_options"
  normalise() { asrlm normalize "$1" ${options[@]+"${options[@]}"} -o "$exp/data/$2.txt"; }
  normalise "$text" train
  normalise "$dev_text" dev
  normalise "$test_text" test
fi
if begin 2 "subwords"; then
  asrlm subword train "$train" --size "$subwords" -o "$pieces"
  asrlm subword apply "$train" --units "$pieces" -o "$exp/data/train.subword.txt"
fi
if begin 3 "lexicons"; then
  for kind in word subword; do
    asrlm lexicon "$train" --units "$(units_of $kind)" -o "$exp/dict/$kind" --overwrite
  done
fi
if begin 4 "grown n-grams"; then
  for kind in word subword char; do
    "$recipes/train_ngram.sh" "$train" "$exp/ngram/$kind" --units "$(units_of $kind)" \
      --grow --max-contexts "$contexts"
  done
fi
if begin 5 "classes"; then
  cluster() {
    logged "$exp/classes/log/$2.log" asrlm cluster "$1" --classes "$classes" -o "$exp/classes/$2.txt"
  }
  cluster "$train" word
  cluster "$exp/data/train.subword.txt" subword
fi
if begin 6 "RNNLMs"; then
  for kind in word subword char; do
    read -ra options <<<"--preset aalto-$kind --resume $rnnlm_options"
    [ $kind = char ] || options+=(--classes "$exp/classes/$kind.txt")
    "$recipes/train_rnnlm.sh" "$train" "$exp/data/dev.txt" "$exp/rnnlm/$kind" \
      --units "$(units_of $kind)" "${options[@]}"
  done
fi
if begin 7 "perplexities"; then
  python "$here/local/perplexities.py" "$exp" | tee "$exp/perplexities.txt"
fi
if begin 8 "rescoring"; then
  for kind in word subword char; do
    "$recipes/evaluate.sh" --dev-ref "$dev_ref" --test-ref "$test_ref" "$words" "$old_lm" \
      "$dev_decode" "$test_decode" "$exp/data/test.txt" "$exp/results/$kind" \
      "$exp/ngram/word/lm.arpa.gz" "$exp/rnnlm/$kind"
  done
  "$recipes/show_results.sh" "$exp"/results/{word,subword,char}
fi
if begin 9 "combination"; then
  for kind in word subword char; do
    logged "$exp/results/$kind/log/lattices.log" asrlm rescore "$test_decode" \
      --config "$exp/results/$kind/asrlm.toml" -o "$exp/results/$kind/test.slf.gz"
  done
  asrlm combine "$exp"/results/{word,subword,char}/test.slf.gz -o "$exp/results/combined.txt"
  echo "combined, on test: $(asrlm wer "$test_ref" "$exp/results/combined.txt")"
fi
