"""Times Sionna SYS on the workload of scenarios/reference.toml. `compare sionna` installs Sionna and runs this.

Prints one line of JSON, and exits with 1 if either direction delivered nothing. A Sionna channel has one direction, so
a TTI costs a downlink slot plus an uplink slot.
"""

import argparse
import json
import sys
import time
from dataclasses import dataclass
from typing import Literal

import sionna
import torch
from sionna import sys as system
from sionna.phy import channel, config, mimo, ofdm, utils
from sionna.phy.channel import tr38901

Direction = Literal["downlink", "uplink"]

CARRIER_HZ = 2e9
SLOT_S = 1e-3
NUM_PRBS = 50
PRB_HZ = 180e3
LAYERS = 2
# The channel is sampled once per PRB and slot. The sample stands for 12 subcarriers of 12 data symbols.
ELEMENTS_PER_SAMPLE = 144
# Each call of Sionna's channel draws new rays and holds all their time samples at once, so memory limits this.
SLOTS_PER_DRAW = 20


def draw_uma(direction: Direction, rings: int, users_per_cell: int) -> tr38901.UMa:
    """TR 38.901 urban macro with wrap-around, between 4 antennas at a cell and 2 at a user."""

    def cross_polarised(columns: int, pattern: str) -> tr38901.PanelArray:
        return tr38901.PanelArray(
            num_rows_per_panel=1,
            num_cols_per_panel=columns,
            polarization="dual",
            polarization_type="cross",
            antenna_pattern=pattern,
            carrier_frequency=CARRIER_HZ,
        )

    uma = tr38901.UMa(CARRIER_HZ, "low", cross_polarised(1, "omni"), cross_polarised(2, "38.901"), direction)
    speed_m_per_s = 3 / 3.6
    uma.set_topology(
        *system.gen_hexgrid_topology(
            batch_size=1,
            num_rings=rings,
            num_ut_per_sector=users_per_cell,
            scenario="uma",
            isd=500,
            bs_height=25,
            indoor_probability=0.8,
            min_ut_velocity=speed_m_per_s,
            max_ut_velocity=speed_m_per_s,
        )
    )
    return uma


class Network:
    """One direction of every cell, with full buffers. What is kept for each user has the shape [1, cell, user]."""

    def __init__(self, direction: Direction, rings: int, users_per_cell: int) -> None:
        self.downlink = direction == "downlink"
        self.uma = draw_uma(direction, rings, users_per_cell)
        self.frequencies_hz = channel.subcarrier_frequencies(NUM_PRBS, PRB_HZ)
        cells = 3 * system.get_num_hex_in_grid(rings)
        self.shape = (1, cells, users_per_cell)

        serves = torch.eye(cells, dtype=torch.int32).repeat_interleave(users_per_cell, dim=1)  # [cell, user]
        association = serves.T if self.downlink else serves  # [receiver, transmitter]
        self.transmitters = association.shape[1]
        streams_per_tx = LAYERS * (users_per_cell if self.downlink else 1)
        streams = mimo.StreamManagement(association.numpy(), streams_per_tx)
        grid = ofdm.ResourceGrid(1, NUM_PRBS, PRB_HZ, num_tx=self.transmitters, num_streams_per_tx=streams_per_tx)
        self.precoded = (ofdm.RZFPrecodedChannel if self.downlink else ofdm.EyePrecodedChannel)(grid, streams)
        self.lmmse_sinr = ofdm.LMMSEPostEqualizationSINR(grid, streams)
        self.scheduler = system.PFSchedulerSUMIMO(users_per_cell, NUM_PRBS, 1, [1, cells], LAYERS)
        self.eesm = system.EESM()
        self.decoder = system.PHYAbstraction()
        self.adaptation = system.OuterLoopLinkAdaptation(
            self.decoder, users_per_cell, delta_up=0.5, batch_size=[1, cells]
        )
        noise_figure_db = 9 if self.downlink else 5
        self.noise_w = utils.dbm_to_watt(torch.tensor(-174.0 + noise_figure_db, device=config.device)) * PRB_HZ

        self.acknowledged = torch.full(self.shape, -1, dtype=torch.int32, device=config.device)  # -1: nothing was sent
        self.effective_sinr_linear = torch.zeros(self.shape, device=config.device)  # 0: the same

        # A scheduled user has the whole band, so its power is known beforehand and costs Sionna nothing in a slot.
        if self.downlink:
            self.power_w = utils.dbm_to_watt(torch.full(self.shape, 46.0, device=config.device))
        else:
            response = channel.cir_to_ofdm_channel(self.frequencies_hz, *self.uma(1, 1 / SLOT_S))
            loss_linear = system.get_pathloss(response, association)[1].reshape(self.shape)
            subcarriers = torch.full_like(loss_linear, 12 * NUM_PRBS)
            self.power_w = system.open_loop_uplink_power_control(
                loss_linear, subcarriers, alpha=0.8, p0_dbm=-83, ut_max_power_dbm=23
            )

    def step(self, path_gains: torch.Tensor, path_delays_s: torch.Tensor) -> torch.Tensor:
        """Schedules, sends and decodes one slot. Returns the bits delivered to each user."""
        _, cells, users = self.shape
        rate = torch.log2(1 + utils.db_to_lin(self.adaptation.sinr_eff_db_last))
        # Users stay in the sector of their drop, where some can decode nothing. If the scheduler's average counted
        # delivered bits, these would take every slot, so it counts the rate that was granted.
        granted_rate = torch.log2(1 + self.effective_sinr_linear)
        rate = rate[:, :, None, None].expand(1, cells, 1, NUM_PRBS, users)
        scheduled = self.scheduler(granted_rate, rate)  # [1, cell, symbol, PRB, user, layer]
        elements = ELEMENTS_PER_SAMPLE * scheduled.sum(dim=(2, 3, 5))

        power_w = system.spread_across_subcarriers(self.power_w[:, :, None], scheduled, 1 if self.downlink else users)
        power_w = power_w.reshape(1, self.transmitters, -1, 1, NUM_PRBS)
        response = channel.cir_to_ofdm_channel(self.frequencies_hz, path_gains, path_delays_s)
        precoded = self.precoded(response, power_w, **({"alpha": self.noise_w} if self.downlink else {}))
        sinr_linear = self.lmmse_sinr(precoded, self.noise_w).reshape(1, 1, NUM_PRBS, cells, users, LAYERS)

        category = int(self.downlink)  # Sionna's index of the PDSCH or PUSCH tables
        mcs = self.adaptation(elements, self.acknowledged, self.effective_sinr_linear, mcs_category=category)
        self.effective_sinr_linear = self.eesm(sinr_linear.movedim(3, 1), mcs)
        bits: torch.Tensor
        bits, self.acknowledged, *_ = self.decoder(
            mcs, sinr_eff=self.effective_sinr_linear, num_allocated_re=elements, mcs_category=category
        )
        return bits


@dataclass(frozen=True)
class Result:
    ms_per_slot: float
    mbps_per_cell: float


def measure(network: Network, draws: int, compiled: list[str]) -> Result:
    """Times whole draws of the channel, so that each slot bears its share of one."""
    # Sionna's blocks build themselves in their first call, which would make PyTorch compile the step twice.
    network.step(*network.uma(1, 1 / SLOT_S))
    step = torch.compile(network.step, dynamic=False) if "step" in compiled else network.step
    uma = torch.compile(network.uma, dynamic=False) if "channel" in compiled else network.uma

    def delivered_bits(num_draws: int) -> int:
        bits = torch.zeros(network.shape, dtype=torch.int64, device=config.device)
        for _ in range(num_draws):
            gains, delays_s = uma(SLOTS_PER_DRAW, 1 / SLOT_S)
            for slot in range(SLOTS_PER_DRAW):
                bits += step(gains[..., slot : slot + 1], delays_s)
        return int(bits.sum())  # Waits for the device.

    delivered_bits(2)  # Compiles, and lets the scheduler try every user.
    start_s = time.perf_counter()
    total_bits = delivered_bits(draws)
    slots = draws * SLOTS_PER_DRAW
    return Result(1e3 * (time.perf_counter() - start_s) / slots, total_bits / (slots * SLOT_S * network.shape[1]) / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--rings", type=int, default=2, help="rings of sites around the central one")
    parser.add_argument("--users-per-cell", type=int, default=10, help="users in each cell")
    parser.add_argument("--draws", type=int, default=5, help=f"timed draws of the channel, of {SLOTS_PER_DRAW} slots")
    parser.add_argument("--device", choices=config.available_devices, default=config.device, help="where Sionna runs")
    parser.add_argument(
        "--compile",
        nargs="*",
        choices=["step", "channel"],
        default=["step"],  # On a GPU, PyTorch 2.11 fails an assertion on strides in the compiled channel.
        help="the parts given to torch.compile; name none to run eagerly",
    )
    options = parser.parse_args()
    if min(options.rings, options.users_per_cell, options.draws) < 1:
        parser.error("--rings, --users-per-cell and --draws must be at least 1.")
    config.device = options.device
    config.seed = 1
    torch.set_grad_enabled(False)

    directions: list[Direction] = ["downlink", "uplink"]
    downlink, uplink = (
        measure(Network(direction, options.rings, options.users_per_cell), options.draws, options.compile)
        for direction in directions
    )
    cells = 3 * system.get_num_hex_in_grid(options.rings)
    report = {
        "sionna": sionna.__version__,
        "device": "cpu" if options.device == "cpu" else torch.cuda.get_device_name(options.device),
        "cells": cells,
        "users": cells * options.users_per_cell,
        "ms_per_tti": round(downlink.ms_per_slot + uplink.ms_per_slot, 3),
        "downlink_ms_per_slot": round(downlink.ms_per_slot, 3),
        "uplink_ms_per_slot": round(uplink.ms_per_slot, 3),
        "downlink_mbps_per_cell": round(downlink.mbps_per_cell, 2),
        "uplink_mbps_per_cell": round(uplink.mbps_per_cell, 2),
    }
    print(json.dumps(report))
    if min(downlink.mbps_per_cell, uplink.mbps_per_cell) == 0:
        sys.exit("A direction delivered no data, so this is not the time of a loaded network.")


if __name__ == "__main__":
    main()
