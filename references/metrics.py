"""What TR 38.901 §7.8.2 measures on a link's rays: the port's gain, the spreads and the singular values."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from clusters import RAY_OFFSETS, RAY_SUB_CLUSTERS, RAYS, Rays, fan_deg, fold_deg
from common import PRB_HZ, Array, Samples, from_db, to_db, wrap_deg
from layout import BORESIGHTS_DEG
from parameters import Condition

# The power gain towards a zenith and an azimuth from boresight, in degrees
Pattern: TypeAlias = Callable[[Array, Array], Array]

PRBS = 100  # 20 MHz
MEASURED_HZ = (np.arange(0, PRBS, 8) - (PRBS - 1) / 2) * PRB_HZ  # From the carrier, at every eighth PRB
RADIANS_PER_DEG = np.pi / 180


def element(zenith_deg: Array, azimuth_deg: Array) -> Array:
    """Table 7.3-1. Each cut's limit equals that of their sum, and so adds nothing."""
    return from_db(8 - np.minimum(12 / 65**2 * ((zenith_deg - 90) ** 2 + wrap_deg(azimuth_deg) ** 2), 30))


def _line_of_four(direction_cosine: Array) -> Array:
    """|sum of exp(j pi m u)|^2 / 4 over m = 0 to 3, which factors into (1 + exp(j pi u)) (1 + exp(j 2 pi u))."""
    cosine = np.cos(np.pi * direction_cosine)
    return np.asarray(2 * (1 + cosine) * cosine**2)


def panel(tilt_deg: float) -> Pattern:
    """A port of config 1: 4 x 4 elements, half a wavelength apart, steered below boresight."""
    steered = float(np.cos(np.radians(90 + tilt_deg)))

    def pattern(zenith_deg: Array, azimuth_deg: Array) -> Array:
        zenith_rad = zenith_deg * RADIANS_PER_DEG
        vertical = _line_of_four(np.cos(zenith_rad) - steered)
        horizontal = _line_of_four(np.sin(zenith_rad) * np.sin(azimuth_deg * RADIANS_PER_DEG))
        return np.asarray(element(zenith_deg, azimuth_deg) * vertical * horizontal)

    return pattern


def port_gains(rays: Rays, pattern: Pattern) -> Array:
    """[link, sector]: port 0's RSRP without the path's gain, as a mean over the rays' phases and a 0/90 pair.

    At any slant of the port, the pair gets (1 + 1 / XPR) / 2 of a ray's power and half of the direct ray's.
    """
    weight = rays.ray_power.astype(np.float32)[..., None] * (1 + rays.cross_power)
    gains = [
        (weight * pattern(rays.zod_deg, rays.aod_deg - boresight_deg)).sum(axis=(1, 2))
        + rays.direct_power * pattern(rays.direct_zod_deg, rays.direct_aod_deg - boresight_deg)
        for boresight_deg in BORESIGHTS_DEG
    ]
    return np.asarray(np.stack(gains, axis=1) / 2)


def _with_direct(direct: Array, scattered: Array) -> Array:
    """[link, ray], from [link] and [link, cluster, ray]."""
    links, clusters, rays = scattered.shape
    return np.concatenate([direct[:, None], scattered.reshape(links, clusters * rays)], axis=1)


def _rms_spread(value: Array, weight: Array) -> Array:
    mean = (weight * value).sum(axis=1, keepdims=True)
    return np.asarray(np.sqrt((weight * (value - mean) ** 2).sum(axis=1)))


def _least_rms_spread_deg(angle_deg: Array, weight: Array) -> Array:
    """The least over all rotations. Only the gap in which the circle is cut matters, so each gap is tried."""
    angle_deg = wrap_deg(angle_deg)
    order = np.argsort(angle_deg, axis=1)
    angle_deg, weight = np.take_along_axis(angle_deg, order, axis=1), np.take_along_axis(weight, order, axis=1)
    # A cut after a ray adds 360 to it and to all before it.
    mean_deg = (weight * angle_deg).sum(axis=1, keepdims=True) + 360 * weight.cumsum(axis=1)
    square_deg2 = (weight * angle_deg**2).sum(axis=1, keepdims=True)
    square_deg2 = square_deg2 + (weight * (720 * angle_deg + 360**2)).cumsum(axis=1)
    return np.asarray(np.sqrt((square_deg2 - mean_deg**2).min(axis=1)))


def spreads(rays: Rays, condition: Condition) -> Samples:
    """Weighted by the rays' powers, without antennas. Zeniths span half a circle at most, and need no rotation."""
    weight = _with_direct(rays.direct_power, np.repeat(rays.ray_power[..., None], RAYS, axis=2))
    weight /= weight.sum(axis=1, keepdims=True)
    delay_ns = _with_direct(np.zeros(len(weight)), rays.delay_ns[..., RAY_SUB_CLUSTERS])
    aoa_deg = fan_deg(rays.cluster_aoa_deg, condition.cluster_asa_deg * RAY_OFFSETS)
    zoa_deg = fold_deg(fan_deg(rays.cluster_zoa_deg, condition.cluster_zsa_deg * RAY_OFFSETS))
    return {
        "ds_ns": _rms_spread(delay_ns, weight),
        "asd_deg": _least_rms_spread_deg(_with_direct(rays.direct_aod_deg, rays.aod_deg), weight),
        "asa_deg": _least_rms_spread_deg(_with_direct(rays.direct_aod_deg + 180, aoa_deg), weight),
        "zsd_deg": _rms_spread(_with_direct(rays.direct_zod_deg, rays.zod_deg), weight),
        "zsa_deg": _rms_spread(_with_direct(180 - rays.direct_zod_deg, zoa_deg), weight),
    }


def _phasor(phase_rad: Array) -> Array:
    return np.asarray(np.cos(phase_rad) + 1j * np.sin(phase_rad))


def _square_fields(zenith_deg: Array, azimuth_deg: Array) -> Array:
    """[..., port]: the fields of config 2's 2 x 2 vertical elements, half a wavelength apart."""
    zenith_rad = zenith_deg * RADIANS_PER_DEG
    up = _phasor(np.pi * np.cos(zenith_rad))
    across = _phasor(np.pi * np.sin(zenith_rad) * np.sin(azimuth_deg * RADIANS_PER_DEG))
    field = np.sqrt(element(zenith_deg, azimuth_deg))
    return np.stack([field, field * across, field * up, field * across * up], axis=-1)


def singular_values(rays: Rays, boresight_deg: Array, phase_rad: Array) -> Samples:
    """Of config 2's 2 x 4 matrices. `phase_rad` is [link, cluster, ray, user's antenna], from step 10.

    A vertical port excites only the first column of the polarisation matrix (7.5-28 and -29). So the user's horizontal
    antenna gets 1 / XPR of each ray, and none of the direct one, whose phase then changes no distribution.
    """
    links, clusters = rays.ray_power.shape
    sent = _square_fields(rays.zod_deg, rays.aod_deg - boresight_deg.astype(np.float32)[:, None, None])
    share = np.stack([np.ones_like(rays.cross_power), rays.cross_power], axis=-1)
    received = np.sqrt(rays.ray_power.astype(np.float32)[..., None, None] * share) * _phasor(phase_rad)
    first_rays = np.searchsorted(RAY_SUB_CLUSTERS, np.arange(3))
    taps = np.add.reduceat(received[..., None] * sent[..., None, :], first_rays, axis=2)
    delays = _phasor(-2e-9 * np.pi * MEASURED_HZ[:, None] * rays.delay_ns.reshape(links, 1, 3 * clusters))
    matrices = (delays @ taps.reshape(links, 3 * clusters, 8)).reshape(links, len(MEASURED_HZ), 2, 4)
    direct = _square_fields(rays.direct_zod_deg, rays.direct_aod_deg - boresight_deg)
    matrices[:, :, 0] += (np.sqrt(rays.direct_power)[:, None] * direct)[:, None]
    second_db, first_db = to_db(np.linalg.eigvalsh(matrices @ matrices.conj().swapaxes(2, 3))).reshape(-1, 2).T
    return {"sv1_db": first_db, "sv2_db": second_db, "sv_ratio_db": first_db - second_db}
