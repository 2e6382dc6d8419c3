"""Why a model said what it did, about one cycle or on one morning."""
