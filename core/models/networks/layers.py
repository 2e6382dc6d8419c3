"""Four networks from two front ends and two backbones.

Shapes: B cycles, T mornings, H earlier cycles, W wide.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from core.models.networks.features import CONTEXT, DAILY, PAST, PERSON, POOLS, Inputs
from core.models.networks.metadata import Config
from core.settings import MAX_USABLE_DAYS

# The head tells days apart from this many before today to this many after.
DAYS_BACK, DAYS_AHEAD = 20, 24

JUMP_STATISTICS = 5
ORDINARY_EXTREME = 2.7  # the largest of a day's changes, over their root mean square
# Version 1's files lack these layers. With weights of zero, such a file answers as it was trained.
LATER_LAYERS = (".context.", ".front.jumps.")

Batch = Mapping[str, Tensor]

# These networks are too small to gain from a second thread, and the server needs the other cores.
torch.set_num_threads(1)


class MaskedLinear(nn.Module):
    """A NaN adds a learned vector of its own, so that "unknown" is never read as a value."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(2 * inputs, outputs)

    def forward(self, values: Tensor) -> Tensor:
        """Projects the known values, and the mask of the unknown ones."""
        return self.linear(
            torch.cat([values.nan_to_num(), values.isnan().to(values.dtype)], dim=-1)
        )


class Pooled(nn.Module):
    """Reads each day as means over three hours."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.project = MaskedLinear(POOLS, config.width)

    def forward(self, batch: Batch) -> Tensor:
        """A vector for each day, [B, T, W]."""
        return self.project(batch["pooled"])


class Convolutions(nn.Module):
    """Reads the 5-minute series a noon-to-noon day at a time, so that no kernel sees tomorrow."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv1d(2, config.channels, kernel_size=12, stride=12),  # 24 hours
            nn.ReLU(),
            nn.Conv1d(config.channels, config.channels, kernel_size=2, stride=2),
            nn.ReLU(),
            nn.AvgPool1d(2),
            nn.Flatten(),
            nn.Linear(6 * config.channels, config.width),
        )
        self.jumps = nn.Linear(JUMP_STATISTICS, config.width)

    def forward(self, batch: Batch) -> Tensor:
        """A vector for each day, [B, T, W]."""
        raw = batch["raw"].flatten(0, 1)  # [B × T, 288]
        with_mask = torch.stack([raw.nan_to_num(), raw.isnan().to(raw.dtype)], dim=1)
        days = self.layers(with_mask) + self.jumps(_jump_statistics(raw))
        return days.unflatten(0, batch["raw"].shape[:2])


def _jump_statistics(raw: Tensor) -> Tensor:
    """Each day's sharpest rise and fall, in themselves and against its usual change."""
    # Within each hour, since what is taken off the series changes between hours.
    changes = raw.unflatten(1, (24, -1)).diff().flatten(1).nan_to_num()
    usual = changes.square().mean(dim=1, keepdim=True).sqrt()
    extremes = torch.stack([changes.amax(dim=1), -changes.amin(dim=1)], dim=1)
    stands_out = (extremes / (usual + 0.02) - ORDINARY_EXTREME).clamp(0, 3)
    return torch.cat([extremes, usual, stands_out], dim=1)


class Lstm(nn.Module):
    """Runs over the user, her earlier cycles and then this cycle's mornings."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.lstm = nn.LSTM(config.width, config.width, config.layers, batch_first=True)

    def forward(self, past: Tensor, _absent: Tensor, mornings: Tensor) -> Tensor:
        """The state on each morning, [B, T, W]."""
        states, _ = self.lstm(torch.cat([past, mornings], dim=1))  # [B, 1 + H + T, W]
        return mornings + 2 * states[:, past.shape[1] :]


class Transformer(nn.Module):
    """Encodes her and her earlier cycles, then decodes this cycle's mornings causally."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        shape = (config.width, config.heads, 2 * config.width, 0.0)
        self.encoder = nn.TransformerEncoderLayer(*shape, batch_first=True, norm_first=True)
        self.decoders = nn.ModuleList(
            nn.TransformerDecoderLayer(*shape, batch_first=True, norm_first=True)
            for _ in range(config.layers)
        )

    def forward(self, past: Tensor, absent: Tensor, mornings: Tensor) -> Tensor:
        """The state on each morning, [B, T, W]. `absent` masks the cycles that she lacks."""
        memory = self.encoder(past + _positions(past), src_key_padding_mask=absent)  # [B, 1 + H, W]
        later = nn.Transformer.generate_square_subsequent_mask(
            mornings.shape[1], mornings.device, mornings.dtype
        )
        states = mornings + _positions(mornings)
        for decoder in self.decoders:
            states = decoder(
                states, memory, later, memory_key_padding_mask=absent, tgt_is_causal=True
            )
        return states


def _positions(tokens: Tensor) -> Tensor:
    """Sinusoids, [length, W]."""
    length, width = tokens.shape[1:]
    angles = torch.arange(length).to(tokens)[:, None] * 200 ** -torch.linspace(0, 1, width // 2).to(
        tokens
    )
    return 0.5 * torch.cat([angles.sin(), angles.cos()], dim=1)


class Head(nn.Module):
    """Scores each day by its distance from today, by its number, and by how usual it is for her."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.sizes = [1, 1, DAYS_BACK + 1 + DAYS_AHEAD, MAX_USABLE_DAYS]
        self.hidden = nn.Sequential(
            nn.LayerNorm(config.width), nn.Linear(config.width, config.width), nn.GELU()
        )
        self.scores = nn.Linear(config.width, sum(self.sizes))

    def forward(self, states: Tensor, log_prior: Tensor) -> Tensor:
        """Log chances, [B, T, OUTCOMES]: of no ovulation, and then of each day."""
        none, trust, by_distance, by_number = self.scores(self.hidden(states)).split(
            self.sizes, dim=-1
        )
        days = torch.arange(MAX_USABLE_DAYS, device=states.device)
        distance = (days - days[: states.shape[1], None]).clamp(
            -DAYS_BACK, DAYS_AHEAD
        ) + DAYS_BACK  # [T, days]
        scores = 3 * by_distance.gather(2, distance.expand(len(states), -1, -1)) + by_number
        scores = scores + (1 + trust / 4) * log_prior[:, None]
        return torch.cat(
            [
                nn.functional.logsigmoid(none),
                nn.functional.logsigmoid(-none) + scores.log_softmax(-1),
            ],
            -1,
        )


class Network(nn.Module):
    """A front end and a backbone, chosen by name, between the shared inputs and head."""

    def __init__(self, name: str, config: Config) -> None:
        super().__init__()
        self.person = MaskedLinear(PERSON, config.width)
        self.history = MaskedLinear(PAST, config.width)
        self.daily = MaskedLinear(DAILY, config.width)
        self.context = MaskedLinear(CONTEXT, config.width)
        self.front = Convolutions(config) if name.startswith("conv") else Pooled(config)
        self.mix = nn.Sequential(nn.GELU(), nn.Linear(config.width, config.width))
        self.backbone = Lstm(config) if name.endswith("lstm") else Transformer(config)
        self.head = Head(config)

    def forward(self, batch: Batch) -> Tensor:
        """Log chances, [B, T, OUTCOMES]. Her own token is always there, so it needs no history."""
        past = torch.cat(
            [self.person(batch["person"])[:, None], self.history(batch["history"])], dim=1
        )
        absent = nn.functional.pad(batch["history"][..., 0].isnan(), (1, 0))
        mornings = self.daily(batch["daily"]) + self.context(batch["context"]) + self.front(batch)
        return self.head(
            self.backbone(past, absent, mornings + self.mix(mornings)), batch["log_prior"]
        )


def build_networks(config: Config, weights: Path | None = None) -> nn.ModuleDict:
    """A version's networks by name, with the weights in a file or else with random ones."""
    networks = nn.ModuleDict({name: Network(name, config) for name in config.networks})
    if weights:
        silent = {
            name: torch.zeros_like(values)
            for name, values in networks.state_dict().items()
            if any(layer in name for layer in LATER_LAYERS)
        }
        stored = load_file(weights).items()
        wanted = {name: values for name, values in stored if name.split(".")[0] in networks}
        networks.load_state_dict(silent | wanted)
    return networks


@torch.inference_mode()
def chances(network: nn.Module, inputs: Inputs) -> np.ndarray:
    """A double-precision network's chances, as [B, T, OUTCOMES]."""
    batch = {name: torch.from_numpy(values).double() for name, values in inputs.items()}
    return network(batch).exp().numpy()
