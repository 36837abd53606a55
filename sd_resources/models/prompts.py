"""Text prompts as each detector expects them. Needs no torch, so a bad prompt is refused before any long work."""

import json
from pathlib import Path

from tokenizers import Tokenizer

from sd_resources.errors import InputError
from sd_resources.models.checkpoints import reading

GROUNDING_DINO_TOKENS = 256
SAM3_TOKENS = 32


class PromptRules:
    """Those of the detector in a transformers folder."""

    def __init__(self, folder: Path) -> None:
        with reading(folder):
            config = json.loads((folder / "config.json").read_bytes())
            self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._wants_caption = config["model_type"] == "grounding-dino"
        self._limit = config.get("max_text_len", GROUNDING_DINO_TOKENS) if self._wants_caption else SAM3_TOKENS

    def prepare(self, prompt: str) -> str:
        """Grounding DINO learnt from lower-case phrases that each end in a full stop."""
        text = " ".join(prompt.split())
        if not any(character.isalnum() for character in text):
            raise InputError("detector.prompt has no words: name what to find, such as 'antenna'")
        if self._wants_caption:
            text = text.lower().rstrip(". ") + "."
        if (count := len(self._tokenizer.encode(text))) > self._limit:
            raise InputError(f"detector.prompt is {count} tokens long and the model reads {self._limit}: shorten it")
        return text
