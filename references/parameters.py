"""The parameters of TR 38.901 V16.1 Table 7.5-6 for UMa and the indoor office, at 6 GHz."""

from dataclasses import dataclass
from math import log10
from typing import NamedTuple

CARRIER_GHZ = 6.0
LG_F = log10(CARRIER_GHZ)
LG_1_F = log10(1 + CARRIER_GHZ)


class Normal(NamedTuple):
    mean: float
    deviation: float


@dataclass(frozen=True)
class Condition:
    """One column of the table."""

    shadowing_db: float
    rice_db: Normal | None  # Only a link with a direct ray has one.
    lg_ds_s: Normal
    lg_asd_deg: Normal
    lg_asa_deg: Normal
    lg_zsa_deg: Normal
    xpr_db: Normal
    delay_scaling: float
    clusters: int
    cluster_shadowing_db: float
    cluster_ds_ns: float
    cluster_asd_deg: float
    cluster_asa_deg: float
    cluster_zsa_deg: float
    azimuth_scaling: float  # Table 7.5-2
    zenith_scaling: float  # Table 7.5-4
    correlations: dict[str, dict[str, float]]  # Pairs that are left out have none.
    behind_wall: bool = False


UMA_LOS = Condition(
    shadowing_db=4,
    rice_db=Normal(9, 3.5),
    lg_ds_s=Normal(-6.955 - 0.0963 * LG_F, 0.66),
    lg_asd_deg=Normal(1.06 + 0.1114 * LG_F, 0.28),
    lg_asa_deg=Normal(1.81, 0.2),
    lg_zsa_deg=Normal(0.95, 0.16),
    xpr_db=Normal(8, 4),
    delay_scaling=2.5,
    clusters=12,
    cluster_shadowing_db=3,
    cluster_ds_ns=6.5622 - 3.4084 * LG_F,
    cluster_asd_deg=5,
    cluster_asa_deg=11,
    cluster_zsa_deg=7,
    azimuth_scaling=1.146,
    zenith_scaling=1.104,
    correlations={
        "SF": {"DS": -0.4, "ASD": -0.5, "ASA": -0.5, "ZSA": -0.8},
        "K": {"DS": -0.4, "ASA": -0.2},
        "DS": {"ASD": 0.4, "ASA": 0.8, "ZSD": -0.2},
        "ASD": {"ZSD": 0.5},
        "ASA": {"ZSD": -0.3, "ZSA": 0.4},
    },
)

UMA_NLOS = Condition(
    shadowing_db=6,
    rice_db=None,
    lg_ds_s=Normal(-6.28 - 0.204 * LG_F, 0.39),
    lg_asd_deg=Normal(1.5 - 0.1144 * LG_F, 0.28),
    lg_asa_deg=Normal(2.08 - 0.27 * LG_F, 0.11),
    lg_zsa_deg=Normal(1.512 - 0.3236 * LG_F, 0.16),
    xpr_db=Normal(7, 3),
    delay_scaling=2.3,
    clusters=20,
    cluster_shadowing_db=3,
    cluster_ds_ns=6.5622 - 3.4084 * LG_F,
    cluster_asd_deg=2,
    cluster_asa_deg=15,
    cluster_zsa_deg=7,
    azimuth_scaling=1.289,
    zenith_scaling=1.178,
    correlations={
        "SF": {"DS": -0.4, "ASD": -0.6, "ZSA": -0.4},
        "DS": {"ASD": 0.4, "ASA": 0.6, "ZSD": -0.5},
        "ASD": {"ASA": 0.4, "ZSD": 0.5, "ZSA": -0.1},
    },
)

UMA_O2I = Condition(
    shadowing_db=7,
    rice_db=None,
    lg_ds_s=Normal(-6.62, 0.32),
    lg_asd_deg=Normal(1.25, 0.42),
    lg_asa_deg=Normal(1.76, 0.16),
    lg_zsa_deg=Normal(1.01, 0.43),
    xpr_db=Normal(9, 5),
    delay_scaling=2.2,
    clusters=12,
    cluster_shadowing_db=4,
    cluster_ds_ns=11,
    cluster_asd_deg=5,
    cluster_asa_deg=8,
    cluster_zsa_deg=3,
    azimuth_scaling=1.146,
    zenith_scaling=1.104,
    correlations={
        "SF": {"DS": -0.5, "ASD": 0.2},
        "DS": {"ASD": 0.4, "ASA": 0.4, "ZSD": -0.6, "ZSA": -0.2},
        "ASD": {"ZSD": -0.2},
        "ASA": {"ZSA": 0.5},
        "ZSD": {"ZSA": 0.5},
    },
    behind_wall=True,
)

INH_LOS = Condition(
    shadowing_db=3,
    rice_db=Normal(7, 4),
    lg_ds_s=Normal(-7.692 - 0.01 * LG_1_F, 0.18),
    lg_asd_deg=Normal(1.6, 0.18),
    lg_asa_deg=Normal(1.781 - 0.19 * LG_1_F, 0.119 + 0.12 * LG_1_F),
    lg_zsa_deg=Normal(1.44 - 0.26 * LG_1_F, 0.264 - 0.04 * LG_1_F),
    xpr_db=Normal(11, 4),
    delay_scaling=3.6,
    clusters=15,
    cluster_shadowing_db=6,
    cluster_ds_ns=3.91,
    cluster_asd_deg=5,
    cluster_asa_deg=8,
    cluster_zsa_deg=9,
    azimuth_scaling=1.211,
    zenith_scaling=1.1088,
    correlations={
        "SF": {"K": 0.5, "DS": -0.8, "ASD": -0.4, "ASA": -0.5, "ZSD": 0.2, "ZSA": 0.3},
        "K": {"DS": -0.5, "ZSA": 0.1},
        "DS": {"ASD": 0.6, "ASA": 0.8, "ZSD": 0.1, "ZSA": 0.2},
        "ASD": {"ASA": 0.4, "ZSD": 0.5},
        "ASA": {"ZSA": 0.5},
    },
)

INH_NLOS = Condition(
    shadowing_db=8.03,
    rice_db=None,
    lg_ds_s=Normal(-7.173 - 0.28 * LG_1_F, 0.055 + 0.1 * LG_1_F),
    lg_asd_deg=Normal(1.62, 0.25),
    lg_asa_deg=Normal(1.863 - 0.11 * LG_1_F, 0.059 + 0.12 * LG_1_F),
    lg_zsa_deg=Normal(1.387 - 0.15 * LG_1_F, 0.746 - 0.09 * LG_1_F),
    xpr_db=Normal(10, 4),
    delay_scaling=3,
    clusters=19,
    cluster_shadowing_db=3,
    cluster_ds_ns=3.91,
    cluster_asd_deg=5,
    cluster_asa_deg=11,
    cluster_zsa_deg=9,
    azimuth_scaling=1.273,
    zenith_scaling=1.184,
    correlations={
        "SF": {"DS": -0.5, "ASA": -0.4},
        "DS": {"ASD": 0.4, "ZSD": -0.27, "ZSA": -0.06},
        "ASD": {"ZSD": 0.35, "ZSA": 0.23},
        "ASA": {"ZSD": -0.08, "ZSA": 0.43},
        "ZSD": {"ZSA": 0.42},
    },
)
