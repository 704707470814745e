"""A small PyTorch program to watch, which knows nothing of ltemimo.

ltemimo streams record --out base.json -- python examples/watched_training.py
ltemimo streams check --baseline base.json -- python examples/watched_training.py --batch 8192
"""

import argparse

import torch


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--batch", type=int, default=512)
    options = parser.parse_args()

    torch.manual_seed(1)
    model = torch.nn.Sequential(torch.nn.Linear(1024, 1024), torch.nn.ReLU(), torch.nn.Linear(1024, 1)).cuda()
    samples = torch.randn(options.batch, 1024, device="cuda")
    for _ in range(options.steps):
        model.zero_grad()
        loss = (model(samples) - samples[:, :1]).square().mean()
        loss.backward()
        with torch.no_grad():
            for weights in model.parameters():
                weights -= 0.01 * weights.grad
        last = loss.item()
    print(f"The loss is {last:.3f}.")


if __name__ == "__main__":
    main()
