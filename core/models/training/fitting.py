"""The training loop. Batches wait on disk, so memory holds one however large the archive is."""

import copy
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from safetensors.torch import load_file
from torch import Tensor, nn

from core.models.forecast import FERTILE
from core.models.networks.features import batch_inputs, cycle_inputs
from core.models.networks.inputs import Input, without
from core.models.networks.layers import Batch
from core.models.networks.metadata import LearningCurve
from core.models.training.examples import Example

BATCH_CYCLES, SORTED_CYCLES = 32, 1024
MAX_GRADIENT_NORM = 1.0
PATIENCE_EPOCHS = 3
WARM_UP_STEPS = 50
ADAM_BETAS, WEIGHT_DECAY = (0.9, 0.98), 0.05
USUAL_MORNINGS = 30  # the loss is scaled to a cycle of this length
# Getting today right matters more than naming the very day of a distant ovulation.
TODAY_WEIGHT = 4.0
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def write_batches(
    examples: Iterable[Example], folder: Path, left_out: Collection[Input]
) -> list[Path]:
    """Writes the examples as batches. Cycles of like length go together, to need less padding."""
    folder.mkdir()
    rows = (
        cycle_inputs(without(each.view, left_out)) | {"label": np.array([each.ovulation_day])}
        for each in examples
    )
    paths: list[Path] = []
    while some := sorted(islice(rows, SORTED_CYCLES), key=lambda inputs: len(inputs["daily"])):
        for first in range(0, len(some), BATCH_CYCLES):
            paths.append(folder / f"{len(paths)}.safetensors")
            batch = batch_inputs(some[first : first + BATCH_CYCLES])
            save_file(
                {name: values.astype(np.float16) for name, values in batch.items()}, paths[-1]
            )
    return paths


def fit(
    network: nn.Module,
    training: Sequence[Path],
    validation: Sequence[Path],
    epochs: int,
    learning_rate: float,
    rng: np.random.Generator,
    on_step: Callable[[int], None],
) -> LearningCurve:
    """Trains a network, and leaves it at its best epoch on `validation`, which may be none."""
    network.to(DEVICE)
    steps = epochs * len(training)
    optimiser = torch.optim.AdamW(
        network.parameters(), learning_rate, betas=ADAM_BETAS, weight_decay=WEIGHT_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
    )
    fitting_losses, tuning_losses, best_epoch = [], [_mean_loss(network, validation)], 0
    best_weights = copy.deepcopy(network.state_dict())
    for epoch in range(1, epochs + 1):
        network.train()
        total_loss = 0.0
        for number in rng.permutation(len(training)):
            optimiser.zero_grad()
            loss = _loss(network, _load(training[number]))
            loss.backward()
            total_loss += loss.item()
            nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT_NORM)
            optimiser.step()
            schedule.step()
            on_step(schedule.last_epoch)
        fitting_losses.append(total_loss / len(training))
        tuning_losses.append(_mean_loss(network, validation))
        if tuning_losses[epoch] < tuning_losses[best_epoch]:
            best_epoch, best_weights = epoch, copy.deepcopy(network.state_dict())
        elif epoch - best_epoch >= PATIENCE_EPOCHS:
            break
    network.load_state_dict(best_weights)
    network.cpu()
    return LearningCurve(fitting_losses, tuning_losses, best_epoch)


def _load(path: Path) -> Batch:
    return {name: values.to(DEVICE, torch.float32) for name, values in load_file(path).items()}


def _loss(network: nn.Module, batch: Batch) -> Tensor:
    """The cross-entropy of the ovulation day, and of "today is fertile"."""
    log_chances, label = network(batch), batch["label"].long()  # [B, T, OUTCOMES], [B, 1]
    cycles, days = log_chances.shape[:2]
    fertile = torch.from_numpy(FERTILE[:days]).to(log_chances)  # [T, ovulation day]
    p_fertile = (log_chances[..., 1:].softmax(-1) * fertile).sum(-1).clamp(1e-6, 1 - 1e-6)
    today = nn.functional.binary_cross_entropy(
        p_fertile, fertile.T[label[:, 0] - 1], reduction="none"
    ) * (label > 0)
    day = -log_chances.gather(2, label[:, None].expand(-1, days, -1))[..., 0]
    is_morning = batch["daily"][..., -1].isfinite()
    return (day + TODAY_WEIGHT * today)[is_morning].sum() / (USUAL_MORNINGS * cycles)


@torch.no_grad()
def _mean_loss(network: nn.Module, batches: Sequence[Path]) -> float:
    network.eval()
    return float(np.mean([_loss(network, _load(path)).item() for path in batches]))
