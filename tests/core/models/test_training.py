from core.models.registry import model_names
from core.models.training.run import split_users
from core.models.training.shipped import train_on_simulator
from core.types import no_progress


def test_no_user_is_in_two_parts_and_the_seed_decides():
    user_ids = [f"U{number}" for number in range(100)]
    split = split_users(user_ids, seed=0)
    assert sorted([*split.fitting, *split.tuning, *split.testing]) == sorted(user_ids)
    assert (len(split.tuning), len(split.testing)) == (15, 15)
    assert split == split_users(user_ids[::-1], seed=0) != split_users(user_ids, seed=1)


def test_training_on_the_simulator_leaves_one_file_that_describes_itself(tmp_path):
    metadata = train_on_simulator(tmp_path / "weights.safetensors", no_progress, users=8).metadata
    assert [path.name for path in tmp_path.iterdir()] == ["weights.safetensors"]
    assert (metadata.trained_on, metadata.fitted_users) == ("simulated cycles only", 6)
    assert tuple(metadata.thresholds) == model_names()
