"""Gymnasium environments in which an agent sets every cell's tilt, power or offset. docs/python.md explains them."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, Unpack

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ltemimo._arrays import Array, Columns, on_host
from ltemimo._core import InputError
from ltemimo.batch import SimulationBatch
from ltemimo.options import Options
from ltemimo.scenario import Scenario, parse_scenario

FEATURES = ("users", "dl_load", "ul_load", "cqi")
"""What an agent sees of each cell, from 0 to 1: its share of the users, its loads, and its users' mean CQI over 15."""

_DROPS = 1 << 24


def log_throughput(before: Columns, after: Columns) -> Array:
    """The default reward: the mean of ln(0.01 + Mbit/s) in the downlink, over the users that are there."""
    bits = after["user_dl_delivered_bits"] - before["user_dl_delivered_bits"]
    logs = np.log(0.01 + bits / (after["tti"] - before["tti"]) / 1e3)
    present = after["user_present"]
    return np.asarray((logs * present).sum(axis=-1) / np.maximum(present.sum(axis=-1), 1))


@dataclass(frozen=True)
class Task:
    """What an agent controls, and for how long. An episode is one drop, and starts at an update after warm-up."""

    scenario: Scenario
    _: KW_ONLY
    controls: Mapping[str, float] = field(default_factory=lambda: {"offset_db": 6.0})
    """How far an action of 1 moves each of tilt_deg, power_dbm or offset_db from the scenario's. 0 keeps that."""
    ttis_per_step: int = 10
    steps: int = 100
    reward: Callable[[Columns, Columns], Array] = log_throughput
    """Of each entry, from a batch's observations before and after a step."""


def _check_spans(task: Task, trial: SimulationBatch) -> None:
    """So that no action fails in the middle of an episode."""
    seen = trial.observe()
    for name, span in task.controls.items():
        if math.isnan(span):
            raise InputError(f"The span of {name} is NaN. Use a number.")
        try:
            for move in (-span, span):
                trial.adjust_cells(**{name: seen["cell_" + name] + move})
        except InputError as error:
            raise InputError(f"The span of {name}, {span}, is too wide. {error}") from None


class _Episodes:
    """One episode of a task in each entry of a batch."""

    def __init__(self, task: Task, options: Options) -> None:
        if not task.controls or task.controls.keys() - {"tilt_deg", "power_dbm", "offset_db"}:
            raise InputError(f"The controls are {list(task.controls)}. Use some of tilt_deg, power_dbm and offset_db.")
        if task.ttis_per_step < 1 or task.steps < 1:
            raise InputError("A task needs at least one step, of at least one TTI.")
        self._task = task
        self._options = options
        self._scenario = parse_scenario(task.scenario.to_toml(), {"mobility.steerable": True})
        settings = self._scenario.settings()
        # A TTI is counted when its feedback comes, 4 later. An action that meets a regular update shares its cost.
        update_ms = settings["mobility"]["update_ms"]
        self._first_tti = math.ceil((settings["run"]["warmup_ms"] + 4) / update_ms) * update_ms
        trial = SimulationBatch(self._scenario, 1, **options)
        _check_spans(task, trial)
        self._cells = trial.observe()["cell_on"].size
        self.observation_space = Box(0, 1, (self._cells, len(FEATURES)))
        self.action_space = Box(-1, 1, (self._cells, len(task.controls)))
        self.batch: SimulationBatch | None = None
        self._steps = 0

    @property
    def are_over(self) -> bool:
        return self._steps >= self._task.steps

    def start(self, drops: Sequence[int]) -> Array:
        self.batch = None  # The new one needs its memory.
        self.batch = SimulationBatch(self._scenario, drops, **self._options)
        self.batch.step(self._first_tti)
        self._first = self._latest = self.batch.observe()
        self._steps = 0
        return self._features()

    def step(self, actions: Array) -> tuple[Array, Array]:
        if self.batch is None:
            raise gymnasium.error.ResetNeeded("Call reset before step.")
        if actions.shape != (len(self.batch), *self.action_space.shape) or np.isnan(actions).any():
            raise InputError(f"An action must be numbers of shape {self.action_space.shape}.")
        moves = np.moveaxis(np.clip(actions, -1, 1), -1, 0)
        controls = zip(self._task.controls.items(), moves, strict=True)
        self.batch.adjust_cells(**{name: self._first["cell_" + name] + span * move for (name, span), move in controls})
        self.batch.step(self._task.ttis_per_step)
        before, self._latest = self._latest, self.batch.observe()
        self._steps += 1
        rewards = on_host(self._task.reward(before, self._latest))
        if rewards.shape != (len(self.batch),):
            raise InputError(f"The task's reward has the shape {rewards.shape}. Give one for each entry.")
        return self._features(), rewards

    def _features(self) -> Array:
        seen = self._latest
        users = seen["cell_users"]
        cells = seen["user_cell"] + self._cells * np.arange(len(users))[:, None]
        cqi = np.bincount(cells.ravel(), (seen["user_cqi"] * seen["user_present"]).ravel(), users.size)
        share = users / np.maximum(users.sum(axis=-1, keepdims=True), 1)
        features = [
            share,
            seen["cell_dl_load"],
            seen["cell_ul_load"],
            cqi.reshape(users.shape) / np.maximum(users, 1) / 15,
        ]
        return np.clip(np.stack(features, axis=-1, dtype=np.float32), 0, 1)


class CellEnv(gymnasium.Env[Array, Array]):
    """One network. An observation is [cell, feature], and an action is [cell, control], from -1 to 1."""

    def __init__(self, task: Task, **options: Unpack[Options]) -> None:
        self._episodes = _Episodes(task, options)
        self.observation_space = self._episodes.observation_space
        self.action_space = self._episodes.action_space

    @property
    def batch(self) -> SimulationBatch | None:
        """The episode's simulation, as a batch of one."""
        return self._episodes.batch

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        """Starts a random drop, or the one that `options={"drop": number}` names."""
        super().reset(seed=seed)
        drop = (options or {}).get("drop", int(self.np_random.integers(_DROPS)))
        return self._episodes.start([drop])[0], {"drop": drop}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Adjusts the cells, and simulates the task's TTIs."""
        features, rewards = self._episodes.step(on_host(action)[None])
        return features[0], float(rewards[0]), False, self._episodes.are_over, {}

    def close(self) -> None:
        """Frees the simulation."""
        self._episodes.batch = None


class CellVectorEnv(VectorEnv[Array, Array, Array]):
    """Many of those in one `SimulationBatch`. Their episodes end together, and the next step starts new ones."""

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # type: ignore[misc]

    def __init__(self, task: Task, num_envs: int, **options: Unpack[Options]) -> None:
        self._episodes = _Episodes(task, options)
        self.num_envs = num_envs
        self.single_observation_space = self._episodes.observation_space
        self.single_action_space = self._episodes.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._generators = [seeding.np_random()[0] for _ in range(num_envs)]

    @property
    def batch(self) -> SimulationBatch | None:
        """The episodes' simulations."""
        return self._episodes.batch

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Starts random drops, or those that `options={"drop": numbers}` names. Entry n takes a lone seed plus n."""
        if not np.all((options or {}).get("reset_mask", True)):
            raise InputError("The environments share one batch, so they reset together. Leave reset_mask out.")
        if seed is not None:
            given = range(seed, seed + self.num_envs) if isinstance(seed, int | np.integer) else seed
            seeds = [None if each is None else operator.index(each) for each in given]
            if len(seeds) != self.num_envs:
                raise InputError(f"There are {len(seeds)} seeds for {self.num_envs} environments. Give one for each.")
            super().reset(seed=seeds[0])
            self._generators = [
                own if each is None else seeding.np_random(each)[0]
                for own, each in zip(self._generators, seeds, strict=True)
            ]
        drawn = [generator.integers(_DROPS) for generator in self._generators]
        drops = np.broadcast_to((options or {}).get("drop", drawn), self.num_envs)
        return self._episodes.start(drops.tolist()), {"drop": drops.copy(), "_drop": np.ones(self.num_envs, bool)}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """Adjusts the cells, and simulates the task's TTIs."""
        if self._episodes.are_over:
            (features, info), rewards = self.reset(), np.zeros(self.num_envs)
        else:
            (features, rewards), info = self._episodes.step(on_host(actions)), {}
        return features, rewards, np.zeros(self.num_envs, bool), np.full(self.num_envs, self._episodes.are_over), info

    def close_extras(self, **kwargs: object) -> None:
        """Frees the simulations."""
        self._episodes.batch = None
