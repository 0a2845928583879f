#!/usr/bin/env bash
# Hear English recordings, rescore them, go on with each sentence, and speak the result.
# Usage: run.sh [options]
#   --audio PATH    a recording, or a folder of them (default: LibriSpeech samples)
#   --lm MODEL      a left-to-right model in lower case (default: a 4-gram of LibriSpeech's novels)
#   --new-words N   fewest words to add (default: 5)
#   --exp DIR       where everything is written (default: exp, beside this script)
#   --stage N, --stop-stage N   1 n-gram, 2 decode, 3 rescore, 4 go on, 5 speak
# It needs the program espeak-ng, and `pip install '.[audio]'` for PocketSphinx.

here=$(dirname "$0")
source "$here/../../recipes/common.sh"
audio=$real_data/librispeech/audio lm='' new_words=5 exp=$here/exp stage=1 stop_stage=5
parse_options "audio lm new_words exp stage stop_stage" "$@"
[[ ${#arguments[@]} -eq 0 && $new_words =~ ^[0-9]+$ ]] || usage 1
require_files "$audio"
require_modules "pip install '.[audio]'" pocketsphinx soundfile soxr
[ "$stop_stage" != 5 ] || command -v espeak-ng >/dev/null ||
  die "espeak-ng is not installed. Run: apt install espeak-ng (or brew install espeak-ng)"

if [ -z "$lm" ] && begin 1 "train an n-gram"; then
  require_files "$real_data/librispeech/lm-train.txt.xz"
  logged "$exp/log/ngram.log" asrlm ngram train "$real_data/librispeech/lm-train.txt.xz" \
    -o "$exp/lm.bin" --prune 0 0 1
fi
lm=${lm:-$exp/lm.bin}
if begin 2 "decode"; then
  PYTHONPATH=$recipes logged "$exp/log/decode.log" python "$here/local/decode.py" "$audio" "$exp/lattices"
fi
if begin 3 "rescore"; then
  logged "$exp/log/rescore.log" asrlm rescore "$exp/lattices" --config /dev/null --lm "$lm" -o "$exp/heard.txt"
fi
if begin 4 "go on"; then
  while read -ra words; do
    more=$(asrlm generate --lm "$lm" --prompt="${words[*]:1}" --count 1 --top-k 20 \
      --min-words $((${#words[@]} - 1 + new_words)) --max-words $((new_words + 20)))
    echo "${words[0]} $more"
  done <"$exp/heard.txt" | tee "$exp/continued.txt"
fi
if begin 5 "speak"; then
  mkdir -p "$exp/speech"
  while read -r key sentence; do
    espeak-ng --stdin -w "$exp/speech/$key.wav" <<<"$sentence"
  done <"$exp/continued.txt"
  echo "The sound files are in $exp/speech" >&2
fi
