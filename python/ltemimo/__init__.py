"""An LTE network simulator with MIMO channel matrices, for CUDA GPUs and CPUs.

Start with `load_scenario`. Then `run` it whole, step it as a `Simulation`, or compare variants with `sweep`.
The Gymnasium environments are in `ltemimo.gym`.
"""

from ltemimo import _core
from ltemimo._arrays import DeviceArray
from ltemimo._core import DeviceError, Error, GrantError, InputError
from ltemimo.batch import SimulationBatch
from ltemimo.channel import Channel, Link, LinkEnds, Paths, load_channel
from ltemimo.options import Options
from ltemimo.outcomes import CellChange, Outcome, Packet
from ltemimo.results import Results
from ltemimo.scenario import SCENARIOS, Scenario, load_scenario, parse_scenario
from ltemimo.scheduling import Allocation, Opportunity, Scheduler
from ltemimo.simulation import Simulation, run
from ltemimo.study import Metric, StudyResults, Variant, sweep
from ltemimo.tables import CqiEntry, McsEntry, cqi_entry, mcs_entry, tbs_bits

__version__: str = _core.version()

__all__ = [
    "SCENARIOS",
    "Allocation",
    "CellChange",
    "Channel",
    "CqiEntry",
    "DeviceArray",
    "DeviceError",
    "Error",
    "GrantError",
    "InputError",
    "Link",
    "LinkEnds",
    "McsEntry",
    "Metric",
    "Opportunity",
    "Options",
    "Outcome",
    "Packet",
    "Paths",
    "Results",
    "Scenario",
    "Scheduler",
    "Simulation",
    "SimulationBatch",
    "StudyResults",
    "Variant",
    "cqi_entry",
    "load_channel",
    "load_scenario",
    "mcs_entry",
    "parse_scenario",
    "run",
    "sweep",
    "tbs_bits",
]
