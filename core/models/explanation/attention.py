"""Where a Transformer's decoder looked. Importing this loads PyTorch."""

import copy

import numpy as np
import torch
from torch import Tensor, nn

from core.models.interface import CycleView
from core.models.networks.layers import Transformer
from core.models.networks.model import NetworkModel


def attention(model: NetworkModel, cycle: CycleView) -> np.ndarray | None:
    """The last morning's attention to each morning so far, as the mean over heads and layers.

    It sums to 1. A network that is no Transformer has none.
    """
    if not isinstance(model.network.backbone, Transformer):
        return None
    # Hooks go on a copy, since other threads forecast with the same network.
    network, by_layer = copy.deepcopy(model.network), []

    def ask_for_weights(_module: nn.Module, args: tuple, kwargs: dict) -> tuple[tuple, dict]:
        return args, kwargs | {"need_weights": True}

    def keep_weights(_module: nn.Module, _args: tuple, output: tuple[Tensor, Tensor]) -> None:
        by_layer.append(output[1][0, -1])  # of [cycle, morning, morning attended to]

    for name, module in network.named_modules():
        if name.startswith("backbone.decoders.") and name.endswith(".self_attn"):
            module.register_forward_pre_hook(ask_for_weights, with_kwargs=True)
            module.register_forward_hook(keep_weights)
    model.run(network, [cycle])
    return torch.stack(by_layer).mean(dim=0).numpy()
