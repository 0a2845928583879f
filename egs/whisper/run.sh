#!/usr/bin/env bash
# Decode English recordings into n-best lists with Whisper, and rescore them.
# Usage: run.sh [options]
#   --audio DIR     .flac, .wav, .ogg or .mp3 files of up to 30 s (default: LibriSpeech samples)
#   --ref FILE      lines of `file-name-without-ending words`, to measure WER
#   --lm MODEL      any model that `asrlm rescore` takes (default: hf:distilbert/distilgpt2)
#   --config FILE   settings that `asrlm tune` wrote for other such lists, in place of --lm
#   --whisper NAME  (default: openai/whisper-tiny)
#   --nbest N       (default: 10)
#   --exp DIR       where everything is written (default: exp, beside this script)
#   --stage N, --stop-stage N   1 decode, 2 rescore, 3 WER

here=$(dirname "$0")
source "$here/../../recipes/common.sh"
audio='' ref='' lm=hf:distilbert/distilgpt2 config='' whisper=openai/whisper-tiny nbest=10
exp=$here/exp stage=1 stop_stage=3
parse_options "audio ref lm config whisper nbest exp stage stop_stage" "$@"
[ ${#arguments[@]} -eq 0 ] || usage 1
mkdir -p "$exp"
if [ -z "$audio" ]; then
  audio=$real_data/librispeech/audio ref=$exp/samples.text
  require_files "$audio"
  for file in "$audio"/*.flac; do
    grep "^$(basename "$file" .flac) " "$real_data/librispeech/nbest/test-clean.text"
  done >"$ref"
fi
require_files "$audio" ${ref:+"$ref"} ${config:+"$config"}

if begin 1 "decode"; then
  require_modules "pip install '.[hf,audio]'" transformers soundfile soxr
  PYTHONPATH=$recipes logged "$exp/log/decode.log" python "$here/local/decode.py" \
    "$whisper" "$nbest" "$audio" "$exp/lists.tsv"
fi
if begin 2 "rescore"; then
  models=(--config "${config:-/dev/null}")
  [ -n "$config" ] || models+=(--lm "$lm")
  asrlm lattice convert "$exp/lists.tsv" --to text -o "$exp/whisper.txt"
  logged "$exp/log/rescore.log" asrlm rescore "$exp/lists.tsv" "${models[@]}" -o "$exp/rescored.txt"
  cat "$exp/rescored.txt"
fi
if [ -n "$ref" ] && begin 3 "WER"; then
  asrlm normalize --keep-ids "$ref" -o "$exp/reference.txt"
  for system in whisper rescored; do
    echo "$system: $(asrlm normalize --keep-ids "$exp/$system.txt" | asrlm wer "$exp/reference.txt" -)"
  done
fi
