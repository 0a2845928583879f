#!/usr/bin/env bash
# Learn from a folder of English texts, compare how models predict words, and write a new text.
# Usage: run.sh [options]
#   --texts DIR         a .txt file for each text, ten or more (default: Lyndon Johnson's speeches)
#   --header-lines N    lines to skip at the top of each (default: 0, or 1 for those speeches)
#   --prompt "..."      how the new text starts (default: my fellow americans, for those speeches)
#   --rnnlm-options "..."       added to both networks' options
#   --exp DIR           where everything is written (default: exp, beside this script)
#   --stage N, --stop-stage N   1 normalise, 2 n-grams, 3 LSTMs, 4 compare, 5 selector, 6 write

here=$(dirname "$0")
source "$here/../../recipes/common.sh"
texts='' header_lines='' prompt='' rnnlm_options='' exp=$here/exp stage=1 stop_stage=6
parse_options "texts header_lines prompt rnnlm_options exp stage stop_stage" "$@"
[ ${#arguments[@]} -eq 0 ] || usage 1
if [ -z "$texts" ]; then
  texts=$real_data/speeches header_lines=${header_lines:-1} prompt=${prompt:-my fellow americans}
fi
require_files "$texts"
data=$exp/data

if begin 1 "normalise"; then
  python "$here/local/prepare.py" "$texts" "${header_lines:-0}" "$data"
fi
if begin 2 "n-grams"; then
  for smoothing in modified-kneser-ney kneser-ney absolute-discounting witten-bell katz lidstone \
    stupid-backoff; do
    "$recipes/train_ngram.sh" "$data/train.txt" "$exp/ngram/$smoothing" --smoothing $smoothing
  done
fi
if begin 3 "LSTMs"; then
  train() {
    read -ra options <<<"$2 --class-count 200 --epochs 8 --resume $rnnlm_options"
    "$recipes/train_rnnlm.sh" "$data/train.txt" "$data/dev.txt" "$exp/$1" "${options[@]}"
  }
  train lstm "--sequence-length 100 --passage 8 --batch-size 8"
  train bidirectional "--direction both --sequence-length 10 --passage 1"
fi
if begin 4 "compare"; then
  python "$here/local/compare.py" "$exp" | tee "$exp/prediction.txt"
fi
if begin 5 "selector"; then
  logged "$exp/selector/log/train.log" asrlm selector "$data"/train/*.txt --lm "$exp/lstm" \
    --dev "$data"/dev/*.txt -o "$exp/selector" --overwrite
  python -c 'import sys, asrlm; folder, *texts = sys.argv[1:]
print("on test,", asrlm.measure_selector(asrlm.load_selector(folder), list(map(asrlm.read_corpus, texts))))' \
    "$exp/selector" "$data"/test/*.txt | tee "$exp/selection.txt"
fi
if begin 6 "write"; then
  asrlm generate --lm "$exp/lstm" --selector "$exp/selector" --prompt "$prompt" --count 20 \
    --temperature 0.8 --min-words 5 --max-words 40 | tee "$exp/speech.txt"
fi
