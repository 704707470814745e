import subprocess
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import SyncVectorEnv

import ltemimo
from ltemimo.gym import CellEnv, CellVectorEnv, Task


@pytest.fixture
def task(small):
    return Task(small, controls={"tilt_deg": 4, "offset_db": 6}, steps=2)


def test_the_environment_passes_gymnasiums_checker(task):
    check_env(CellEnv(task), skip_render_check=True)


def test_the_vector_environment_is_gymnasiums_own_vector_of_that_one(task):
    """Gymnasium has no checker for vector environments."""
    ours, theirs = CellVectorEnv(task, 3), SyncVectorEnv([lambda: CellEnv(task)] * 3)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert data_equivalence(ours.reset(seed=5), theirs.reset(seed=5), exact=True)
    ours.action_space.seed(1)
    for _ in range(6):
        actions = ours.action_space.sample()
        assert data_equivalence(ours.step(actions), theirs.step(actions), exact=True)


def test_an_action_counts_from_the_scenarios_settings_and_the_reward_is_the_log_rate(task):
    env = CellEnv(task)
    env.reset(options={"drop": 2})
    for _ in range(2):
        _, reward, _, over, _ = env.step(np.array([[1, 0], [0, -0.5], [-7, 0]]))
    assert over
    seen = env.batch.observe()
    assert (seen["cell_tilt_deg"][0] - seen["cell_tilt_deg"][0, 1]).tolist() == [4, 0, -4]
    assert seen["cell_offset_db"].tolist() == [[0, -3, 0]]

    env.reset(options={"drop": 2})
    start = env.batch.now
    assert start % 40 == 0  # At an update of the channel.
    reward = env.step(np.zeros((3, 2)))[1]
    alone = ltemimo.run(
        task.scenario.replace(
            {"run.warmup_ms": start - 4, "run.duration_ms": 10, "run.drops": 3, "mobility.steerable": True}
        )
    ).users
    assert reward == pytest.approx(np.log(0.01 + alone["dl_mbps"][alone["drop"] == 2]).mean())
    with pytest.raises(ValueError, match="shape"):
        env.step(np.zeros(3))


def test_the_learning_example_runs():
    arguments = ["--rounds=1", "--pairs=1", "--test-drops=2"]
    assert "95% interval" in subprocess.check_output(
        [sys.executable, "examples/learn_offsets.py", *arguments], text=True
    )


def test_a_seed_for_each_entry_is_taken_and_a_reset_of_some_is_refused(task):
    env = CellVectorEnv(task, 2)
    assert env.reset(seed=np.array([8, 7]))[1]["drop"].tolist() == env.reset(seed=np.int64(7))[1]["drop"].tolist()[::-1]
    with pytest.raises(ValueError, match="reset together"):
        env.reset(options={"reset_mask": np.array([True, False])})


@pytest.mark.parametrize("span", [40, np.nan])
def test_a_span_that_no_cell_could_follow_is_refused_at_once(small, span):
    with pytest.raises(ValueError, match="The span of offset_db"):
        CellEnv(Task(small, controls={"offset_db": span}))
