"""Computes the calibration files' "computed" references, and compares them with what the files hold."""

import argparse
import sys
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import fading
import geometry
from common import Array, Random, Samples, pool, seeded

CALIBRATION = Path(__file__).resolve().parent.parent / "scenarios" / "calibration"
PERCENTILES = np.arange(5, 100, 5)

# The files hold two decimals. Another NumPy or processor rounds differently, which may change a rare user's cell and so
# move a percentile to the next sample. A spread's samples lie further apart as it grows.
MARGIN = 0.02
SPREAD_MARGIN_FRACTION = 0.001


@dataclass(frozen=True)
class Program:
    simulate: Callable[[Random, int], Samples]
    users: int
    batch_users: int  # Few enough for the arrays to stay in the cache
    seed: int

    def run(self) -> Samples:
        random = seeded(self.seed)
        starts = range(0, self.users, self.batch_users)
        return pool([self.simulate(random, min(self.batch_users, self.users - start)) for start in starts])


# By file and variant
PROGRAMS = {
    ("tr36814-case1-2d.toml", "geometry"): Program(geometry.case1_2d, 400_000, 500, seed=1),
    ("tr36814-case1-2d.toml", "Case 3"): Program(geometry.case3_2d, 400_000, 500, seed=2),
    ("tr36814-case1-3d.toml", "geometry"): Program(geometry.case1_3d, 400_000, 500, seed=3),
    ("tr36814-inh.toml", "geometry"): Program(geometry.inh, 2_000_000, 10_000, seed=4),
    ("tr36814-uma.toml", "geometry"): Program(geometry.uma, 400_000, 500, seed=5),
    ("tr38901-inh-full.toml", "config 1"): Program(fading.inh_config1, 40_000, 40, seed=6),
    ("tr38901-inh-full.toml", "config 2"): Program(fading.inh_config2, 40_000, 40, seed=7),
    ("tr38901-uma-full.toml", "config 1"): Program(fading.uma_config1, 30_000, 40, seed=8),
}


def computed_rows() -> dict[tuple[str, str], list[tuple[str, Array]]]:
    """The metric and the reference of each computed row, by file and variant."""
    rows: dict[tuple[str, str], list[tuple[str, Array]]] = {}
    for path in sorted(CALIBRATION.glob("*.toml")):
        for variant in tomllib.loads(path.read_text(encoding="utf-8")).get("calibration", []):
            for row in variant.get("row", []):
                if row.get("provenance", variant.get("provenance")) == "computed":
                    reference = np.array(row.get("reference", []), float)
                    rows.setdefault((path.name, variant.get("name", "")), []).append((row["metric"], reference))
    return rows


def compare(metric: str, curve: Array, reference: Array) -> tuple[bool, str]:
    """Whether the file holds this curve, and a remark on that."""
    if reference.shape != curve.shape:
        return False, f"the file does not hold {len(curve)} percentiles"
    difference = curve - reference
    margin = MARGIN if metric.endswith("_db") else MARGIN + SPREAD_MARGIN_FRACTION * curve
    worst = np.abs(difference).argmax()
    remark = f"largest difference {difference[worst]:+.3f}, at percentile {PERCENTILES[worst]}"
    return bool(np.all(np.abs(difference) <= margin)), remark


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    margins = f"{MARGIN}, plus {100 * SPREAD_MARGIN_FRACTION:g}%% of a spread"
    parser.add_argument("--check", action="store_true", help=f"exit with 1 if a row differs by more than {margins}")
    check = parser.parse_args().check

    rows = computed_rows()
    faults = [f"{file}, {variant}: no computed row" for file, variant in PROGRAMS if (file, variant) not in rows]
    for (file, variant), references in rows.items():
        program = PROGRAMS.get((file, variant))
        samples = program.run() if program else {}
        for metric, reference in references:
            name = f"{file}, {variant}, {metric}"
            if metric not in samples:
                faults.append(f"{name}: no program computes it")
                continue
            curve = np.percentile(samples[metric], PERCENTILES)
            agrees, remark = compare(metric, curve, reference)
            print(f"{name}: {remark}\n  [{', '.join(f'{value:.2f}' for value in curve)}]", flush=True)
            if not agrees:
                faults.append(f"{name}: {remark}")

    for fault in faults:
        print(f"MISMATCH {fault}", file=sys.stderr)
    return 1 if check and faults else 0


if __name__ == "__main__":
    sys.exit(main())
