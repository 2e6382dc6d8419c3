"""Every model by name."""

LABELS = {
    "combined": "Combined",
    "bayesian": "Bayesian",
    "lstm": "LSTM",
    "transformer": "Transformer",
    "conv-lstm": "Conv-LSTM",
    "conv-transformer": "Conv-Transformer",
    "three-over-six": "Three over six",
    "last-cycle": "Last cycle",
    "calendar": "Calendar",
}


def model_names() -> tuple[str, ...]:
    """The names of all models, the recommended forecaster first and outside models last."""
    return tuple(LABELS)


def model_label(name: str) -> str:
    """What screens call a model."""
    return LABELS.get(name, name)
