"""Coupling gain and wideband SINR in the deployments of TR 36.814 Annex A.2.2, without fast fading."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from common import LIGHT_SPEED_M_S, PRB_HZ, Array, Random, Samples, from_db, to_db, wrap_deg
from layout import BORESIGHTS_DEG, Paths, floor, hexagonal

USER_HEIGHT_M = 1.5
HANDOVER_MARGIN_DB = 1.0
THERMAL_NOISE_DBM_HZ = -174.0
FEEDER_LOSS_DB = 2.0  # In the M.2135 deployments alone


@dataclass(frozen=True)
class Sector:
    """The parabolic pattern of TR 36.814 Table A.2.1.1-2 and of M.2135. Without side lobes it is horizontal only."""

    height_m: float
    gain_dbi: float
    front_to_back_db: float
    horizontal_beamwidth_deg: float = 70
    vertical_beamwidth_deg: float = np.inf
    side_lobe_db: float = 0
    tilt_deg: float = 0

    def gains_dbi(self, paths: Paths) -> Array:
        """[user, site, sector], along the direct path."""
        below_beam_deg = np.degrees(np.arctan2(self.height_m - USER_HEIGHT_M, paths.distance_m)) - self.tilt_deg
        vertical_db = np.minimum(12 * (below_beam_deg / self.vertical_beamwidth_deg) ** 2, self.side_lobe_db)
        aside_deg = wrap_deg(paths.azimuth_deg[..., None] - np.array(BORESIGHTS_DEG))
        horizontal_db = 12 * (aside_deg / self.horizontal_beamwidth_deg) ** 2
        return np.asarray(self.gain_dbi - np.minimum(horizontal_db + vertical_db[..., None], self.front_to_back_db))


CASE_2D = Sector(height_m=32, gain_dbi=14, front_to_back_db=20)
CASE_3D = Sector(height_m=32, gain_dbi=14, front_to_back_db=25, vertical_beamwidth_deg=10, side_lobe_db=20, tilt_deg=15)
UMA = Sector(height_m=25, gain_dbi=17, front_to_back_db=20, vertical_beamwidth_deg=15, side_lobe_db=20, tilt_deg=12)


def _attach(random: Random, gains_db: Array, power_dbm: float, prbs: int, noise_figure_db: float) -> Samples:
    """Each user takes any cell within the margin of its best, and all others interfere at full power."""
    gains_db = gains_db.reshape(len(gains_db), -1)
    candidates = gains_db >= gains_db.max(axis=1, keepdims=True) - HANDOVER_MARGIN_DB
    serving = (candidates * (1 + random.random_sample(gains_db.shape))).argmax(axis=1)
    coupling_gain_db = gains_db[np.arange(len(gains_db)), serving]
    noise_dbm = THERMAL_NOISE_DBM_HZ + 10 * np.log10(prbs * PRB_HZ) + noise_figure_db
    interference = from_db(gains_db).sum(axis=1) - from_db(coupling_gain_db)
    sinr_db = coupling_gain_db - to_db(interference + from_db(noise_dbm - power_dbm))
    return {"coupling_gain_db": coupling_gain_db, "sinr_db": sinr_db}


def _macro_case(random: Random, users: int, isd_m: float, sector: Sector) -> Samples:
    """Cases 1 and 3 of TR 25.814 and TR 36.814, at 2 GHz."""
    paths = hexagonal(random, users, isd_m, min_distance_m=35)
    wall_db = 20
    loss_db = 128.1 + 37.6 * np.log10(paths.distance_m / 1000) + wall_db
    # Half of the shadowing's variance is the user's own, so that sites correlate by 0.5.
    shadowing_db = 8 * 0.5**0.5 * (random.standard_normal((users, 1)) + random.standard_normal(loss_db.shape))
    gains_db = sector.gains_dbi(paths) + (shadowing_db - loss_db)[..., None]
    return _attach(random, gains_db, power_dbm=46, prbs=50, noise_figure_db=9)


case1_2d = partial(_macro_case, isd_m=500, sector=CASE_2D)
case1_3d = partial(_macro_case, isd_m=500, sector=CASE_3D)
case3_2d = partial(_macro_case, isd_m=1732, sector=CASE_2D)


def _uma_los_loss_db(distance_m: Array, carrier_ghz: float) -> Array:
    """M.2135 Table A1-2. Heights count from 1 m above the ground."""
    cell_m, user_m = UMA.height_m - 1, USER_HEIGHT_M - 1
    breakpoint_m = 4 * cell_m * user_m * carrier_ghz * 1e9 / LIGHT_SPEED_M_S
    near_db = 28 + 22 * np.log10(distance_m) + 20 * np.log10(carrier_ghz)
    far_db = 7.8 + 40 * np.log10(distance_m) - 18 * np.log10(cell_m * user_m) + 2 * np.log10(carrier_ghz)
    return np.asarray(np.where(distance_m < breakpoint_m, near_db, far_db))


def _uma_nlos_loss_db(distance_m: Array, carrier_ghz: float) -> Array:
    """M.2135 Table A1-2."""
    street_m, building_m = 20, 20
    return np.asarray(
        161.04
        - 7.1 * np.log10(street_m)
        + 7.5 * np.log10(building_m)
        - (24.37 - 3.7 * (building_m / UMA.height_m) ** 2) * np.log10(UMA.height_m)
        + (43.42 - 3.1 * np.log10(UMA.height_m)) * (np.log10(distance_m) - 3)
        + 20 * np.log10(carrier_ghz)
        - (3.2 * np.log10(11.75 * USER_HEIGHT_M) ** 2 - 4.97)
    )


def uma(random: Random, users: int) -> Samples:
    """M.2135's urban macro-cells (Tables 8-2, 8-4 and 8-5), where every user is in a car."""
    carrier_ghz = 2.0
    paths = hexagonal(random, users, isd_m=500, min_distance_m=25)
    distance_m = paths.distance_m
    decay = np.exp(-distance_m / 63)
    los = random.random_sample(distance_m.shape) < np.minimum(18 / distance_m, 1) * (1 - decay) + decay  # Table A1-3
    loss_db = np.where(los, _uma_los_loss_db(distance_m, carrier_ghz), _uma_nlos_loss_db(distance_m, carrier_ghz))
    shadowing_db = np.where(los, 4, 6) * random.standard_normal(los.shape)
    car_db = random.normal(9, 5, (users, 1))
    gains_db = UMA.gains_dbi(paths) + (shadowing_db - loss_db - car_db - FEEDER_LOSS_DB)[..., None]
    return _attach(random, gains_db, power_dbm=46, prbs=50, noise_figure_db=7)


def inh(random: Random, users: int) -> Samples:
    """M.2135's indoor hotspot (Tables 8-2, 8-4 and 8-5): two cells with isotropic antennas."""
    carrier_ghz = 3.4
    distance_m = floor(random, users, np.array([30 + 25j, 90 + 25j]), min_distance_m=3).distance_m
    chance = np.where(distance_m < 37, np.minimum(np.exp(-(distance_m - 18) / 27), 1), 0.5)  # Table A1-3
    los = random.random_sample(chance.shape) < chance
    lg_distance = np.log10(distance_m)
    # Table A1-2
    loss_db = np.where(los, 32.8 + 16.9 * lg_distance, 11.5 + 43.3 * lg_distance) + 20 * np.log10(carrier_ghz)
    shadowing_db = np.where(los, 3, 4) * random.standard_normal(los.shape)
    return _attach(random, shadowing_db - loss_db - FEEDER_LOSS_DB, power_dbm=21, prbs=100, noise_figure_db=7)
