"""Opening a pretrained network and its tokenizer, without running any code of theirs."""

from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from asrlm.errors import InputError, require
from asrlm.files import HUB
from asrlm.models.huggingface.token_tree import Node, TokenTree
from asrlm.parallel import Device
from asrlm.rnnlm.devices import choose_device
from asrlm.rnnlm.precision import packed_linear_map

_SAFE = {"trust_remote_code": False}
_PROBE_TOLERANCE = 0.01


def open_pretrained(name: str, device: Device) -> tuple[Any, Any]:
    """The network and the tokenizer of a folder, or of a model on the hub or in its cache."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source = name.removeprefix(HUB)
    try:
        config = transformers.AutoConfig.from_pretrained(source, **_SAFE)
        require(
            type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
            and not config.is_encoder_decoder,
            _not_causal(name),
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **_SAFE)
        network, loaded = transformers.AutoModelForCausalLM.from_pretrained(
            source,
            use_safetensors=True,
            attn_implementation="sdpa",  # Its own setting could name a kernel to download.
            dtype=torch.float32,
            output_loading_info=True,
            **_SAFE,
        )
    except InputError:
        raise
    except Exception as error:  # The hub, the tokenizers and each file format have their own types.
        raise InputError(_advice(name, source, error)) from None
    require(not loaded["missing_keys"], f"{name} lacks some of a causal language model's weights.")
    require(
        tokenizer.eos_token_id is not None and tokenizer.encode("a", add_special_tokens=False),
        f"{name} has no tokenizer with an end token. Save the tokenizer's files beside the model.",
    )
    network = network.to(choose_device(device)).requires_grad_(False)
    _use_fast_layers(network)
    require(_obeys_masks(network), _not_causal(name))
    return network, tokenizer


def _not_causal(name: str) -> str:
    return (
        f"{name} is not a causal transformer that takes an attention mask. "
        "Use one such as GPT-2, Llama or Qwen."
    )


def _advice(name: str, source: str, error: Exception) -> str:
    if "trust_remote_code" in str(error):
        return f"{name} needs code of its own, which asrlm never runs. Use another model."
    cause = str(error).strip().partition("\n")[0]
    if Path(source).is_dir():
        return (
            f"cannot open {name}: {cause}\nIt needs a config, safetensors weights and a tokenizer."
        )
    return (
        f"cannot get {name}: {cause}\nCheck the name and the network. With no network, run "
        f"`hf download {source} --local-dir DIR` on another machine, and pass that folder."
    )


def _obeys_masks(network: Any) -> bool:
    """Some architectures ignore the mask or the positions, and would score wrongly."""
    if not network.is_backend_compatible():
        return False
    root = Node(1)
    nodes = [Node(2, root), middle := Node(3, root), Node(4, middle)]
    tree = TokenTree(network)
    try:
        found = [rows[-1] for own in (nodes[:2], nodes[2:]) for _, rows in tree.distributions(own)]
        plain = network(torch.tensor([[1, 3, 4]], device=network.device)).logits[0, 1:]
    except (AttributeError, IndexError, RuntimeError, TypeError, ValueError):
        return False
    return torch.allclose(torch.stack(found), plain.log_softmax(dim=1), atol=_PROBE_TOLERANCE)


class _Packed(nn.Module):
    def __init__(self, product: Any) -> None:
        super().__init__()
        self._product = product

    def forward(self, inputs: Tensor) -> Tensor:
        return self._product(inputs.flatten(0, -2)).unflatten(0, inputs.shape[:-1])


def _use_fast_layers(network: nn.Module) -> None:
    for parent in list(network.modules()):
        for name, layer in parent.named_children():
            if type(layer) is NewGELUActivation:
                setattr(parent, name, nn.GELU(approximate="tanh"))
            elif type(layer) in (nn.Linear, Conv1D):
                weight: Any = layer.weight.T if type(layer) is Conv1D else layer.weight
                if product := packed_linear_map(weight, layer.bias):  # type: ignore[arg-type]
                    setattr(parent, name, _Packed(product))
