from tests.benchmarks import kills


def test_nothing_acknowledged_is_lost_to_a_kill(tmp_path):
    assert kills.run(tmp_path, kills=3, users=12).startswith(
        "3 kills, 1 of them after a migration began"
    )
