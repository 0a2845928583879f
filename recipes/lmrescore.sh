#!/usr/bin/env bash
# Rescore a Kaldi decode folder into another, in place of Kaldi's steps/lmrescore.sh,
# steps/lmrescore_const_arpa.sh and rnnlm/lmrescore_pruned.sh.
# Usage: lmrescore.sh [options] OLD-LANG MODEL DATA IN-DECODE OUT-DECODE
#   MODEL is an n-gram file, an RNNLM folder, hf:NAME, or a lang folder with a G.fst.
#   --cmd "..."             Kaldi's job runner, such as "slurm.pl --mem 4G" (default: run here)
#   --weight W              of the new model (default: 0.5 for a network, or else 1)
#   --acwt A                acoustic scale for the search (default: 0.1)
#   --max-ngram-order N     hypotheses merge if their last N-1 words agree (default: 4)
#   --N N                   rescore only the N best hypotheses, and all of those
#   --old-lm FILE           the decoder's ARPA model, if OLD-LANG has no G.fst
#   --num-threads N         for each job under --cmd (default: 1)
#   --skip-scoring true     otherwise it runs local/score.sh, or without one our score.sh
#   --scoring-opts "..."    for the scoring script

source "$(dirname "$0")/common.sh"
cmd='' weight='' acwt=0.1 max_ngram_order=4 N='' old_lm='' num_threads=1
skip_scoring=false scoring_opts=''
parse_options "cmd weight acwt max_ngram_order N old_lm num_threads skip_scoring scoring_opts" "$@"
set -- "${arguments[@]}"
[ $# -eq 5 ] || usage 1
lang=$1 model=$2 data=$3 in=$4 out=$5
[ -n "$old_lm" ] || { [ -f "$lang/G.fst" ] && [ ! -e "$lang/G.carpa" ]; } ||
  die "$lang has no G.fst of its own. Name the decoder's ARPA model with --old-lm."
old_lm=${old_lm:-$lang}

require_files "$lang/words.txt" "$in/num_jobs"
[[ $model == hf:* ]] || require_files "$model"
[[ $skip_scoring =~ ^(true|false)$ ]] || die "--skip-scoring takes true or false."
[[ $max_ngram_order =~ ^[1-9][0-9]*$ ]] || die "--max-ngram-order takes a number."
$skip_scoring || [ -x local/score.sh ] || [ -f "$data/text" ] ||
  die "$data has no references in a file named text. Pass --skip-scoring true."
[ ! "$in" -ef "$out" ] || die "the output folder must not be the input."
if [ -d "$model" ] && [ -f "$model/words.txt" ] && [ ! -f "$model/G.fst" ]; then
  die "$model has no G.fst. Give the ARPA file that it was made from."
fi
jobs=$(tr -d '[:space:]' <"$in/num_jobs")
[[ $jobs =~ ^[1-9][0-9]*$ ]] || die "$in/num_jobs must hold one number."
[ -n "$weight" ] || weight=$([[ $model == hf:* || -f $model/model.json || -f $model/config.json ]] && echo 0.5 || echo 1)
scale=$(awk -v acwt="$acwt" 'BEGIN { print (acwt + 0 > 0 ? 1 / acwt : 0) }')

# An earlier run's lattices and figures stay until every job has succeeded.
rm -rf "$out/unfinished"
mkdir -p "$out/log" "$out/unfinished"

# Job runners paste their arguments into a shell line, so the commands go into a file of their own.
common=(--words "$lang/words.txt" --lm-scale "$scale" --to kaldi)
[ -z "$cmd" ] || common+=(--threads "$num_threads")
rescore=(--config /dev/null --old-lm "$old_lm" --lm "$model" --weight "$weight")
rescore+=(--merge-words $((max_ngram_order - 1)) "${common[@]}")
asrlm=$(printf %q "$(command -v asrlm)")
lattices="$(printf %q "$in")/lat.\$1.gz"
{
  echo "set -euo pipefail"
  if [ -n "$N" ]; then
    echo "$asrlm lattice nbest $lattices $(printf '%q ' -n "$N" "${common[@]}")|"
    lattices="- --beam inf"
  fi
  echo "$asrlm rescore $lattices $(printf '%q ' "${rescore[@]}")-o $(printf %q "$out/unfinished")/lat.\$1.gz"
} >"$out/log/job.sh"

if [ -n "$cmd" ]; then
  read -ra runner <<<"$cmd"
  [ "$num_threads" = 1 ] || runner+=(--num-threads "$num_threads")
  "${runner[@]}" "JOB=1:$jobs" "$out/log/rescore.JOB.log" bash "$out/log/job.sh" JOB
else
  for job in $(seq "$jobs"); do
    logged "$out/log/rescore.$job.log" bash "$out/log/job.sh" "$job"
  done
fi
rm -f "$out"/lat.*.gz "$out"/wer_*
echo "$jobs" >"$out/num_jobs"
mv "$out"/unfinished/lat.*.gz "$out"
rm -r "$out/unfinished"

read -ra options <<<"$scoring_opts"
if ! $skip_scoring && [ -x local/score.sh ]; then
  local/score.sh --cmd "${cmd:-run.pl}" ${options[@]+"${options[@]}"} "$data" "$lang" "$out"
elif ! $skip_scoring; then
  "$recipes/score.sh" ${options[@]+"${options[@]}"} "$data" "$lang" "$out"
fi
