"""A small PyTorch network schedules the downlink of all cells of the reference scenario, in every TTI.

It is first taught the proportional-fair rule, as a start for training of your own. It needs PyTorch.
Usage: python torch_scheduler.py
"""

from collections.abc import Callable

import torch
from numpy.typing import ArrayLike

import ltemimo


def taught_network() -> torch.nn.Module:
    """From the logarithms of a unit's bits and of a user's average, to that of their ratio."""
    torch.manual_seed(1)
    network = torch.nn.Sequential(torch.nn.Linear(2, 16), torch.nn.ReLU(), torch.nn.Linear(16, 1))
    optimiser = torch.optim.Adam(network.parameters(), lr=0.01)
    for _ in range(1000):
        logs = 10 * torch.rand(256, 2)
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(network(logs)[:, 0], logs[:, 0] - logs[:, 1]).backward()
        optimiser.step()
    return network


class Scheduler:
    """On a GPU it replays a CUDA graph, since each of PyTorch's calls takes longer than its kernel."""

    def __init__(self, network: torch.nn.Module) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.network = network.to(self.device).requires_grad_(False)
        self.run: Callable[[], None] | None = None

    def score(self) -> None:
        features = torch.stack([self.bits, self.average[:, None].expand_as(self.bits)], dim=-1)
        self.scores = self.network(features.log1p())[..., 0]

    def prepare(self, users: int, units: int) -> Callable[[], None]:
        self.bits = torch.zeros(users, units, device=self.device)
        self.average = torch.ones(users, device=self.device)
        if self.device == "cpu":
            return self.score
        self.score()  # The first call sets cuBLAS up, which a graph cannot.
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            self.score()
        return graph.replay  # type: ignore[no-any-return]

    def __call__(self, offer: ltemimo.Opportunity) -> ArrayLike:
        self.run = self.run or self.prepare(*offer.bits.shape)
        self.bits.copy_(torch.from_numpy(offer.bits), non_blocking=True)
        self.average.copy_(torch.from_numpy(offer.average_bits_per_tti), non_blocking=True)
        self.run()
        return offer.best_users(self.scores)


def main() -> None:
    schedule = Scheduler(taught_network())
    scenario = ltemimo.load_scenario(ltemimo.SCENARIOS / "reference.toml", {"run.duration_ms": 300})
    torch.set_num_threads(1)  # The simulation's threads have the cores.
    for name, scheduler in [("Built in", None), ("PyTorch", schedule)]:
        summary = ltemimo.run(scenario, downlink_scheduler=scheduler).summary
        mbps, us = summary["downlink"]["mean_cell_mbps"], summary["timing"]["wall_us_per_tti"]
        print(f"{name}: {mbps:.1f} Mbit/s in the mean cell, and {us:.0f} us for each TTI")


if __name__ == "__main__":
    main()
