#!/usr/bin/env bash
# Compare the smoothing methods, and plot perplexity against size for three ways to prune.
# Usage: run.sh [--data DIR] [--exp DIR] [--order N] [--sizes "N ..."] [--stage N] [--stop-stage N]
#   DIR holds train.txt.gz and test.txt.gz (default: $ASRLM_DATA/ptb).
#   1 smoothings, 2 sizes, 3 plot

here=$(dirname "$0")
source "$here/../../recipes/common.sh"
data=$real_data/ptb exp=$here/exp
order=5 sizes="40000 80000 160000 320000 640000" stage=1 stop_stage=3
parse_options "data exp order sizes stage stop_stage" "$@"
[ ${#arguments[@]} -eq 0 ] || usage 1

[ -f "$data/train.txt.gz" ] || die "$data has no train.txt.gz. Name another folder with --data."

train() {
  "$recipes/train_ngram.sh" "$data/train.txt.gz" "$exp/$1" "${@:2}"
}

perplexity() {
  asrlm ppl "$data/test.txt.gz" --lm "$exp/$1/lm.arpa.gz" | sed 's/.*: perplexity \([^,]*\),.*/\1/'
}

if begin 1 "smoothings"; then
  rows=(smoothing perplexity)
  for smoothing in modified-kneser-ney kneser-ney absolute-discounting witten-bell katz lidstone; do
    train $smoothing --order "$order" --smoothing $smoothing
    figure=$(perplexity $smoothing)
    rows+=("$smoothing" "$figure")
  done
  train stupid-backoff --order "$order" --smoothing stupid-backoff
  printf '%-22s %12s\n' "${rows[@]}" stupid-backoff unnormalised | tee "$exp/smoothings.txt"
fi

if begin 2 "sizes"; then
  rows=(method n-grams perplexity)
  for size in $sizes; do
    train "grown-$size" --grow --max-ngrams "$size"
    train "to-size-$size" --order "$order" --max-ngrams "$size"
    logged "$exp/entropy-$size/log/prune.log" asrlm ngram prune \
      "$exp/modified-kneser-ney/lm.arpa.gz" --max-ngrams "$size" -o "$exp/entropy-$size/lm.arpa.gz"
    for method in grown to-size entropy; do
      figure=$(perplexity "$method-$size")
      rows+=("$method" "$size" "$figure")
    done
  done
  printf '%-8s %8s %11s\n' "${rows[@]}" | tee "$exp/sizes.txt"
fi

if begin 3 "plot"; then
  python "$here/local/plot.py" "$exp/sizes.txt" "$exp/sizes.png"
  echo "The plot is $exp/sizes.png" >&2
fi
