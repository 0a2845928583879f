"""Where PyTorch runs: its device and its threads."""

import torch

from asrlm.errors import require
from asrlm.parallel import Device, thread_count


def choose_device(device: Device) -> torch.device:
    has_cuda = device != "cpu" and torch.cuda.is_available()
    require(has_cuda or device != "cuda", "PyTorch finds no CUDA device. Use `--device cpu`.")
    return torch.device("cuda" if has_cuda else "cpu")


def use_own_threads() -> None:
    """Give PyTorch the calling thread's share of the cores."""
    if torch.get_num_threads() != thread_count():
        torch.set_num_threads(thread_count())
