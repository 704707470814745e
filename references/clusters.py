"""Draws the rays of many links in one condition: steps 4 to 9 of TR 38.901 §7.5."""

from dataclasses import dataclass, fields

import numpy as np

from common import Array, Random, from_db, wrap_deg
from parameters import Condition, Normal

LARGE_SCALE = ("SF", "K", "DS", "ASD", "ASA", "ZSD", "ZSA")

# Table 7.5-3, in the order of the three sub-clusters of Table 7.5-5
_OFFSETS = ((0.0447, 0.1413, 0.2492, 0.3715, 2.1551), (0.5129, 0.6797, 1.5195), (0.8844, 1.1481))
RAY_OFFSETS = np.array([sign * offset for group in _OFFSETS for offset in group for sign in (1, -1)], np.float32)
RAY_SUB_CLUSTERS = np.repeat(np.arange(3), [2 * len(group) for group in _OFFSETS])
RAYS = len(RAY_OFFSETS)
SUB_CLUSTER_DELAYS = np.array([0, 1.28, 2.56])  # In cluster delay spreads


@dataclass(frozen=True)
class Links:
    """What a deployment decides. Each array is [link], and the direct path's angles are at the cell."""

    azimuth_deg: Array
    zenith_deg: Array
    lg_zsd_mean_deg: Array
    lg_zsd_deviation: Array
    zod_offset_deg: Array


@dataclass(frozen=True)
class Rays:
    """Arrays of single rays are most of the work, so they are in single precision."""

    shadowing_db: Array  # [link]; positive is a gain
    direct_power: Array  # [link]; 0 out of sight
    direct_aod_deg: Array  # [link]
    direct_zod_deg: Array  # [link]
    ray_power: Array  # [link, cluster], of each of its rays
    delay_ns: Array  # [link, cluster, sub-cluster]; the direct ray's is 0
    aod_deg: Array  # [link, cluster, ray]
    zod_deg: Array  # [link, cluster, ray]
    cross_power: Array  # [link, cluster, ray]; 1 / XPR
    cluster_aoa_deg: Array  # [link, cluster]
    cluster_zoa_deg: Array  # [link, cluster]

    def of(self, links: Array) -> "Rays":
        return Rays(**{field.name: getattr(self, field.name)[links] for field in fields(self)})


def fan_deg(centre_deg: Array, offsets_deg: Array) -> Array:
    """The rays' angles round their clusters' (7.5-13, -18 and -20)."""
    return np.asarray(centre_deg[..., None].astype(np.float32) + offsets_deg)


def fold_deg(zenith_deg: Array) -> Array:
    """Into [0, 180], as after 7.5-18."""
    return np.asarray(np.abs(wrap_deg(zenith_deg)))


def _correlated_normals(random: Random, condition: Condition, links: int) -> dict[str, Array]:
    """Step 4. Links are independent: correlation in space does not change one user's distribution."""
    matrix = np.eye(len(LARGE_SCALE))
    for first, row in condition.correlations.items():
        for second, correlation in row.items():
            i, j = LARGE_SCALE.index(first), LARGE_SCALE.index(second)
            matrix[i, j] = matrix[j, i] = correlation
    normals = np.linalg.cholesky(matrix) @ random.standard_normal((len(LARGE_SCALE), links))
    return dict(zip(LARGE_SCALE, normals[..., None], strict=True))


def _log_normal(lg: Normal, normal: Array) -> Array:
    return np.asarray(10 ** (lg.mean + lg.deviation * normal))


def _cluster_angles_deg(random: Random, spread_deg: Array, profile: Array, los: bool) -> Array:
    """Relative to their centre (7.5-11 and -16). In sight, the first cluster lies on it (7.5-12 and -17)."""
    sign = np.where(random.random_sample(profile.shape) < 0.5, -1, 1)
    angle_deg = spread_deg * (sign * profile + random.standard_normal(profile.shape) / 7)
    return np.asarray(angle_deg - angle_deg[:, :1] if los else angle_deg)


def draw(random: Random, condition: Condition, links: Links) -> Rays:
    shape = (len(links.azimuth_deg), condition.clusters)
    normal = _correlated_normals(random, condition, shape[0])
    ds_ns = 1e9 * _log_normal(condition.lg_ds_s, normal["DS"])
    asd_deg = np.minimum(_log_normal(condition.lg_asd_deg, normal["ASD"]), 104)
    asa_deg = np.minimum(_log_normal(condition.lg_asa_deg, normal["ASA"]), 104)
    zsa_deg = np.minimum(_log_normal(condition.lg_zsa_deg, normal["ZSA"]), 52)
    zsd_deg = np.minimum(10 ** (links.lg_zsd_mean_deg[:, None] + links.lg_zsd_deviation[:, None] * normal["ZSD"]), 52)

    # Steps 5 and 6 (7.5-1, -2, -5 and -6)
    scaling = condition.delay_scaling
    delay_ns = np.sort(scaling * ds_ns * random.standard_exponential(shape), axis=1)
    delay_ns = delay_ns - delay_ns[:, :1]
    power = np.exp(-delay_ns * (scaling - 1) / (scaling * ds_ns))
    power *= from_db(random.normal(0, condition.cluster_shadowing_db, shape))
    power /= power.sum(axis=1, keepdims=True)

    direct_power: Array = np.zeros((shape[0], 1))
    azimuth_scaling: Array = np.array(condition.azimuth_scaling)
    zenith_scaling: Array = np.array(condition.zenith_scaling)
    los = condition.rice_db is not None
    if condition.rice_db is not None:
        k_db = condition.rice_db.mean + condition.rice_db.deviation * normal["K"]
        direct_power = from_db(k_db) / (from_db(k_db) + 1)  # 7.5-7
        delay_ns = delay_ns / (0.7705 - 0.0433 * k_db + 0.0002 * k_db**2 + 0.000017 * k_db**3)  # 7.5-3 and -4
        azimuth_scaling = azimuth_scaling * (1.1035 - 0.028 * k_db - 0.002 * k_db**2 + 0.0001 * k_db**3)  # 7.5-10
        zenith_scaling = zenith_scaling * (1.3086 + 0.0339 * k_db - 0.0077 * k_db**2 + 0.0002 * k_db**3)  # 7.5-15
    power *= 1 - direct_power

    # Step 7. Only the angles count the direct ray in the first cluster's power (7.5-8).
    with_direct = power + direct_power * (np.arange(condition.clusters) == 0)
    weakness = -np.log(with_direct / with_direct.max(axis=1, keepdims=True))
    azimuth_profile = 2 / 1.4 * np.sqrt(weakness) / azimuth_scaling  # 7.5-9
    zenith_profile = weakness / zenith_scaling  # 7.5-14
    azimuth_deg, zenith_deg = links.azimuth_deg[:, None], links.zenith_deg[:, None]
    aod_deg = azimuth_deg + _cluster_angles_deg(random, asd_deg, azimuth_profile, los)
    aoa_deg = azimuth_deg + 180 + _cluster_angles_deg(random, asa_deg, azimuth_profile, los)
    zod_deg = zenith_deg + links.zod_offset_deg[:, None] + _cluster_angles_deg(random, zsd_deg, zenith_profile, los)
    zoa_centre_deg = 90 if condition.behind_wall else 180 - zenith_deg
    zoa_deg = zoa_centre_deg + _cluster_angles_deg(random, zsa_deg, zenith_profile, los)

    # Step 6 removes clusters that are 25 dB under the strongest, by the powers without the direct ray.
    ordered = np.sort(power, axis=1)
    kept = power >= ordered[:, -1:] * 10**-2.5
    split = (power >= ordered[:, -2:-1])[..., None]  # The two strongest have sub-clusters (7.5-26).

    # Step 8 pairs zeniths with azimuths at random, within each sub-cluster where there are any. The arrivals need no
    # pairing: the users' antennas are isotropic and in one place.
    pairing = np.argsort(random.random_sample((*shape, RAYS)) + split * RAY_SUB_CLUSTERS, axis=2)
    cluster_zsd_deg = (3 / 8 * 10**links.lg_zsd_mean_deg).astype(np.float32)[:, None, None]  # 7.5-20
    xpr_db = random.normal(*condition.xpr_db, (*shape, RAYS)).astype(np.float32)  # Step 9

    return Rays(
        shadowing_db=condition.shadowing_db * normal["SF"][:, 0],
        direct_power=direct_power[:, 0],
        direct_aod_deg=links.azimuth_deg,
        direct_zod_deg=links.zenith_deg,
        ray_power=power * kept / RAYS,
        delay_ns=delay_ns[..., None] + split * SUB_CLUSTER_DELAYS * condition.cluster_ds_ns,
        aod_deg=fan_deg(aod_deg, condition.cluster_asd_deg * RAY_OFFSETS),
        zod_deg=fold_deg(fan_deg(zod_deg, cluster_zsd_deg * RAY_OFFSETS[pairing])),
        cross_power=from_db(-xpr_db),
        cluster_aoa_deg=aoa_deg,
        cluster_zoa_deg=zoa_deg,
    )
