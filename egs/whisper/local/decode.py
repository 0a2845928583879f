"""Write Whisper's n-best lists: decode.py MODEL N AUDIO-FOLDER OUTPUT."""

import sys
from collections.abc import Iterator
from pathlib import Path

import torch
import transformers
from recordings import RATE, find_recordings, read_recording

from asrlm.errors import InputError, require
from asrlm.files import write_text

MOST_TOKENS = 224


class Whisper:
    def __init__(self, name: str) -> None:
        self._processor = transformers.WhisperProcessor.from_pretrained(name)
        self._network = transformers.WhisperForConditionalGeneration.from_pretrained(
            name, use_safetensors=True
        )
        tokenizer = self._processor.tokenizer
        if self._network.generation_config.is_multilingual:
            tokenizer.set_prefix_tokens(language="en", task="transcribe")
        self._prompt = tokenizer.prefix_tokens

    def hypotheses(self, recording: Path, count: int) -> Iterator[tuple[float, str]]:
        """Each text with its log-probability."""
        end = self._processor.tokenizer.eos_token_id
        # Whisper's own `generate` returns its best hypothesis `count` times.
        found = transformers.GenerationMixin.generate(
            self._network,
            self._features(recording),
            decoder_input_ids=torch.tensor([self._prompt]),
            num_beams=max(count, 2),
            num_return_sequences=count,
            max_new_tokens=MOST_TOKENS,
            length_penalty=1.0,
            return_dict_in_generate=True,
            output_scores=True,
        )
        for tokens, mean in zip(found.sequences.tolist(), found.sequences_scores, strict=True):
            tokens = tokens[len(self._prompt) :]
            length = tokens.index(end) + 1 if end in tokens else len(tokens)
            text = self._processor.decode(tokens, skip_special_tokens=True)
            yield float(mean) * length, " ".join(text.split())  # The search divided by the length.

    def _features(self, recording: Path) -> torch.Tensor:
        extractor = self._processor.feature_extractor
        samples = read_recording(recording)
        require(
            len(samples) <= extractor.chunk_length * RATE,
            f"{recording} is longer than Whisper's {extractor.chunk_length} s. Split it.",
        )
        return extractor(samples, sampling_rate=RATE, return_tensors="pt").input_features


def main(name: str, count: str, folder: str, output: str) -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    files = find_recordings(Path(folder))
    require(count.isdecimal() and int(count), "--nbest takes a number.")
    whisper = Whisper(name)
    lines = (
        f"{key}\t{rank}\t{score:.4f}\t{text}"
        for key, file in files.items()
        for rank, (score, text) in enumerate(whisper.hypotheses(file, int(count)), 1)
    )
    write_text(lines, output)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
