"""The full calibration of TR 38.901 §7.8.2 with V16.1's parameters, in UMa and the open office at 6 GHz."""

from dataclasses import dataclass

import numpy as np

from clusters import RAYS, Links, Rays, draw
from common import LIGHT_SPEED_M_S, Array, Random, Samples, from_db, pool, to_db
from layout import BORESIGHTS_DEG, floor, hexagonal
from metrics import Pattern, element, panel, port_gains, singular_values, spreads
from parameters import CARRIER_GHZ, INH_LOS, INH_NLOS, LG_1_F, LG_F, UMA_LOS, UMA_NLOS, UMA_O2I, Condition

UMA_HEIGHT_M = 25.0
OFFICE_SITES_M = np.array([complex(x_m, y_m) for y_m in (15, 35) for x_m in range(10, 120, 20)])


@dataclass(frozen=True)
class Group:
    """The links of a drop that are in one condition."""

    condition: Condition
    user: Array  # [link]
    site: Array  # [link]
    rays: Rays


@dataclass(frozen=True)
class Drop:
    loss_db: Array  # [user, site]
    groups: list[Group]


@dataclass(frozen=True)
class Attachment:
    sir_db: Array  # [user]
    boresight_deg: Array  # [user], of the serving cell
    serving: list[Group]


def _draw_groups(random: Random, links: Links, conditions: list[tuple[Condition, Array]]) -> list[Group]:
    """Here `links` is [user, site], and so is the mask beside each condition. A site's sectors share their rays."""
    groups = []
    for condition, mask in conditions:
        user, site = np.nonzero(mask)
        chosen = Links(**{name: values[mask] for name, values in vars(links).items()})
        groups.append(Group(condition, user, site, draw(random, condition, chosen)))
    return groups


def _attach(drop: Drop, pattern: Pattern) -> Attachment:
    """To the cell whose port 0 has the highest RSRP."""
    users, sites = drop.loss_db.shape
    gains = np.zeros((users, sites, len(BORESIGHTS_DEG)))
    for group in drop.groups:
        path_gain = from_db(group.rays.shadowing_db - drop.loss_db[group.user, group.site])
        gains[group.user, group.site] = path_gain[:, None] * port_gains(group.rays, pattern)
    by_cell = gains.reshape(users, -1)
    site, sector = np.divmod(by_cell.argmax(axis=1), len(BORESIGHTS_DEG))
    serving = []
    for group in drop.groups:
        serves = group.site == site[group.user]
        serving.append(Group(group.condition, group.user[serves], group.site[serves], group.rays.of(serves)))
    signal = by_cell.max(axis=1)
    return Attachment(to_db(signal / (by_cell.sum(axis=1) - signal)), np.array(BORESIGHTS_DEG)[sector], serving)


def _zenith_deg(distance_m: Array, drop_m: Array | float) -> Array:
    return np.asarray(90 + np.degrees(np.arctan2(drop_m, distance_m)))


def _uma_height_term(distance_m: Array, height_m: Array) -> Array:
    """C(d, h) of Tables 7.4.1-1 and 7.4.2-1."""
    by_distance = np.where(distance_m > 18, 1.25 * (distance_m / 100) ** 3 * np.exp(-distance_m / 150), 0)
    return np.asarray((np.maximum(height_m - 13, 0) / 10) ** 1.5 * by_distance)


def _uma_loss_db(random: Random, distance_m: Array, height_m: Array, los: Array) -> Array:
    """Table 7.4.1-1. The environment is 1 m high, or else one of 12, 15, ... up to 1.5 m under the user."""
    choices = np.maximum(np.floor((height_m - 1.5 - 12) / 3) + 1, 0)
    raised = (random.random_sample(los.shape) >= 1 / (1 + _uma_height_term(distance_m, height_m))) & (choices > 0)
    environment_m = np.where(raised, 12 + 3 * np.floor(choices * random.random_sample(los.shape)), 1)
    breakpoint_m = 4 * (UMA_HEIGHT_M - environment_m) * (height_m - environment_m) * CARRIER_GHZ * 1e9 / LIGHT_SPEED_M_S
    drop_m = UMA_HEIGHT_M - height_m
    lg_distance = np.log10(np.hypot(distance_m, drop_m))
    far_db = 40 * lg_distance - 9 * np.log10(breakpoint_m**2 + drop_m**2)
    los_db = 28 + np.where(distance_m <= breakpoint_m, 22 * lg_distance, far_db) + 20 * LG_F
    nlos_db = 13.54 + 39.08 * lg_distance + 20 * LG_F - 0.6 * (height_m - 1.5)
    return np.asarray(np.where(los, los_db, np.maximum(los_db, nlos_db)))


def _uma_drop(random: Random, users: int) -> Drop:
    """The loss through a wall is left out: it is the same to every site, and changes neither attachment nor rays."""
    paths = hexagonal(random, users, isd_m=500, min_distance_m=35)
    distance_m = paths.distance_m
    indoor = random.random_sample((users, 1)) < 0.8
    floors = 4 + np.floor(5 * random.random_sample((users, 1)))
    upstairs_m = indoor * 3 * np.floor(floors * random.random_sample((users, 1)))
    height_m = 1.5 + upstairs_m
    outdoor_m = distance_m - indoor * random.uniform(0, 25, (users, 2)).min(axis=1, keepdims=True)  # §7.4.3

    decay = np.exp(-outdoor_m / 63)
    chance = (np.minimum(18 / outdoor_m, 1) * (1 - decay) + decay) * (1 + _uma_height_term(outdoor_m, height_m))
    los = random.random_sample(chance.shape) < chance  # Table 7.4.2-1

    # Table 7.5-7, where an indoor link goes by the state of its outdoor part
    exponent = (0.208 * LG_F - 0.782) * np.log10(np.maximum(distance_m, 25)) - 0.13 * LG_F + 2.03 - 0.07 * upstairs_m
    links = Links(
        azimuth_deg=paths.azimuth_deg,
        zenith_deg=_zenith_deg(distance_m, UMA_HEIGHT_M - height_m),
        lg_zsd_mean_deg=np.maximum(np.where(los, 0.75, 0.9) - 2.1 * distance_m / 1000 - 0.01 * upstairs_m, -0.5),
        lg_zsd_deviation=np.where(los, 0.4, 0.49),
        zod_offset_deg=np.where(los, 0, 7.66 * LG_F - 5.96 - 10**exponent),
    )
    conditions = [(UMA_LOS, los & ~indoor), (UMA_NLOS, ~los & ~indoor), (UMA_O2I, np.broadcast_to(indoor, los.shape))]
    return Drop(_uma_loss_db(random, distance_m, height_m, los), _draw_groups(random, links, conditions))


def _office_drop(random: Random, users: int) -> Drop:
    paths = floor(random, users, OFFICE_SITES_M, min_distance_m=0)
    distance_m = paths.distance_m
    drop_m = 3.0 - 1.0  # From the cells down to the users

    near = np.minimum(np.exp(-(distance_m - 5) / 70.8), 1)
    chance = np.where(distance_m <= 49, near, 0.54 * np.exp(-(distance_m - 49) / 211.7))
    los = random.random_sample(chance.shape) < chance  # Table 7.4.2-1

    # Table 7.4.1-1
    lg_distance = np.log10(np.hypot(distance_m, drop_m))
    los_db = 32.4 + 17.3 * lg_distance + 20 * LG_F
    loss_db = np.where(los, los_db, np.maximum(los_db, 17.3 + 38.3 * lg_distance + 24.9 * LG_F))

    # Table 7.5-10
    links = Links(
        azimuth_deg=paths.azimuth_deg,
        zenith_deg=_zenith_deg(distance_m, drop_m),
        lg_zsd_mean_deg=np.where(los, 2.228 - 1.43 * LG_1_F, 1.08),
        lg_zsd_deviation=np.where(los, 0.30 + 0.13 * LG_1_F, 0.36),
        zod_offset_deg=np.zeros(los.shape),
    )
    return Drop(loss_db, _draw_groups(random, links, [(INH_LOS, los), (INH_NLOS, ~los)]))


def _config1(drop: Drop, tilt_deg: float) -> Samples:
    attachment = _attach(drop, panel(tilt_deg))
    return {"sir_db": attachment.sir_db} | pool([spreads(group.rays, group.condition) for group in attachment.serving])


def uma_config1(random: Random, users: int) -> Samples:
    return _config1(_uma_drop(random, users), tilt_deg=12)


def inh_config1(random: Random, users: int) -> Samples:
    return _config1(_office_drop(random, users), tilt_deg=20)


def inh_config2(random: Random, users: int) -> Samples:
    attachment = _attach(_office_drop(random, users), element)
    # Drawn for the most clusters, so that a rounding error which changes one user's cell changes no later draw.
    phase_rad = random.uniform(-np.pi, np.pi, (users, max(INH_LOS.clusters, INH_NLOS.clusters), RAYS, 2))
    batches = []
    for group in attachment.serving:
        own_rad = phase_rad[group.user, : group.condition.clusters].astype(np.float32)
        batches.append(singular_values(group.rays, attachment.boresight_deg[group.user], own_rad))
    return pool(batches)
