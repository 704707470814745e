import gc
import inspect
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ltemimo


def loss_db(distance_m):
    """UMa in line of sight, before its breakpoint."""
    return 28 + 22 * np.log10(np.hypot(distance_m, 23.5)) + 20 * np.log10(2)


def test_results_are_the_commands_and_pandas_takes_them(flat, tmp_path):
    results = ltemimo.run(flat)
    (tmp_path / "flat.toml").write_text(flat.to_toml())
    subprocess.run(["ltemimo", "run", "flat.toml", "--out", "out", "--map-pixels=0"], cwd=tmp_path, check=True)
    for name, columns in [("users", results.users), ("cells", results.cells)]:
        ours, written = pd.DataFrame(columns), pd.read_csv(tmp_path / "out" / f"{name}.csv")
        assert list(ours) == list(written)
        numbers = ours.select_dtypes("number")
        np.testing.assert_allclose(numbers, written[list(numbers)], atol=0.006)
    np.testing.assert_allclose(results.users["coupling_loss_db"], loss_db(np.array([100, 60])), atol=0.01)
    assert results.users["name"][1] == "=Zoë"
    assert results.summary["downlink"]["mean_cell_mbps"] == pytest.approx(results.cells["dl_mbps"].mean(), rel=1e-4)


def test_the_package_needs_no_library_of_its_build():
    package = Path(ltemimo.__file__).parent
    lines = subprocess.check_output(["ldd", next(package.glob("_core*.so"))], text=True).splitlines()
    outside = {line.split()[0].split(".")[0] for line in lines if "=>" in line and str(package) not in line}
    assert outside <= {"libc", "libm", "libdl", "librt", "libpthread", "libstdc++", "libgcc_s"}


def test_every_public_name_has_a_docstring():
    for name in set(ltemimo.__all__) - {"SCENARIOS", "Scheduler"}:
        public = getattr(ltemimo, name)
        methods = [each for key, each in inspect.getmembers(public, inspect.isfunction) if not key.startswith("_")]
        assert all(inspect.getdoc(each) for each in [public, *methods]), name


def test_overrides_take_python_values_and_errors_name_the_key(flat):
    changed = flat.replace({"name": 'a "b" ü', "cell[1].power_dbm": np.float32(7.5), "user": [{"x_m": 5, "y_m": 50.5}]})
    settings = pickle.loads(pickle.dumps(changed)).settings()
    assert (settings["name"], settings["cell"][1]["power_dbm"], settings["user"][0]["y_m"]) == ('a "b" ü', 7.5, 50.5)
    assert flat.replace({"name": "12"}).settings()["name"] == "12"
    with pytest.raises(ValueError, match=r"cells\.ports is 3"):
        flat.replace({"cells.ports": 3})
    with pytest.raises(TypeError, match="ontti is no option"):
        ltemimo.Simulation(flat, ontti=print)
    with pytest.warns(UserWarning, match="no effect"):
        ltemimo.Simulation(flat.replace({"layout.isd_m": 200}))


def test_actions_show_in_the_observation(flat):
    simulation = ltemimo.Simulation(flat)
    simulation.place_user(np.int64(0), 310, 0)
    simulation.leave(1)
    simulation.adjust_cells(power_dbm=[np.nan, 12], offset_db=1.5)
    simulation.step(3)
    seen = simulation.observe()
    assert all(isinstance(each, np.ndarray) for each in seen.values())
    assert (seen["tti"], seen["user_cell"][0], seen["user_present"].tolist()) == (3, 1, [True, False])
    assert seen["user_rsrp_dbm"][0] == pytest.approx(12 - 10 * np.log10(72) - loss_db(90), abs=0.01)
    assert seen["user_neighbour_rsrp_dbm"][0, 0] == pytest.approx(20 - 10 * np.log10(72) - loss_db(310), abs=0.01)
    simulation.join(1)
    simulation.hand_over(1, 0)
    simulation.add_waypoint(0, 3, 20, 30)
    simulation.adjust_cell(1, on=False, tilt_deg=None)
    simulation.step()
    seen = simulation.observe()
    assert (seen["cell_users"].tolist(), seen["user_y_m"][0], seen["cell_offset_db"][0]) == ([2, 0], 30, 1.5)
    simulation.finish()
    with pytest.raises(ltemimo.Error, match="has finished"):
        simulation.join(0)


def test_clones_files_and_batches_go_on_alike(small, tmp_path):
    simulation = ltemimo.Simulation(small, drop=4)
    batch = ltemimo.SimulationBatch(small, [9, 4])
    simulation.step(15)
    simulation.save(tmp_path / "saved")
    copies = [simulation.clone(), ltemimo.Simulation.resume(tmp_path / "saved")]
    batch.step(45)
    for each in [simulation, *copies]:
        each.step(30)
        np.testing.assert_array_equal(
            each.observe()["user_dl_delivered_bits"], batch.observe()["user_dl_delivered_bits"][1]
        )
    assert batch.observe()["user_neighbour_cell"].shape == (2, 15, 8)


def test_an_observer_hears_of_a_tagged_packet_in_its_own_tti_and_is_collected(flat):
    class Driver:
        def __init__(self):
            self.heard = []
            self.simulation = ltemimo.Simulation(
                flat.replace({"downlink.traffic.model": "none"}), on_tti=self.hear, lockstep=True
            )

        def hear(self, outcome):
            self.heard += [
                (self.simulation.now, packet.tag, packet.delay_ms, *outcome.downlink["user"])
                for packet in outcome.packets
            ]

    driver = Driver()
    driver.simulation.step(20)
    driver.simulation.push_packet("downlink", 1, 20, tag=1 << 40)
    driver.simulation.step()
    assert driver.heard == [(21, 1 << 40, 1, 1)]
    gone = weakref.ref(driver)
    del driver
    gc.collect()
    assert gone() is None


def test_a_step_releases_the_gil_and_keeps_other_threads_out(small):
    simulation = ltemimo.Simulation(small, threads=1)
    stepping = threading.Thread(target=simulation.step, args=[5000])
    stepping.start()
    with pytest.raises(ltemimo.Error, match="Another thread"):
        while stepping.is_alive():
            assert simulation.now in (0, 5000)
    stepping.join()


@pytest.mark.parametrize(
    "call",
    [
        "simulation.step(10**8)",
        "simulation = ltemimo.Simulation(scenario, on_tti=lambda _: sum(range(10**5))); simulation.step(10**8)",
        "simulation.record_channels('all.npy', [(0, 0)], 10**5, 1000)",
        "ltemimo.run(scenario)",
        "ltemimo.sweep([ltemimo.Variant('a', scenario)], 'out')",
        "ltemimo.SimulationBatch(scenario.replace({'layout.sites': 37, 'channel.fading': 'identity'}), 200)",
    ],
)
def test_ctrl_c_is_answered(call, tmp_path):
    program = f"""
import ltemimo, os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
scenario = ltemimo.load_scenario(ltemimo.SCENARIOS / "minimal.toml", {{"run.duration_ms": 10**8}})
simulation = ltemimo.Simulation(scenario)
threading.Timer(0.3, os.kill, [os.getpid(), {int(signal.SIGINT)}]).start()
try:
    {call}
except KeyboardInterrupt:
    simulation.step()
    assert not [name for name in os.listdir() if "npy" in name]
    print("went on")
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True, timeout=60) == "went on\n"


def test_tables():
    assert ltemimo.tbs_bits("downlink", 28, 100) == 75376
    assert ltemimo.mcs_entry("uplink", 10) == (2, 10)
    assert ltemimo.cqi_entry(15, with_256qam=True).bits_per_symbol == 8


def test_arrays_on_the_device_are_those_of_the_host(small):
    for simulation, entry in [(ltemimo.Simulation(small), ()), (ltemimo.SimulationBatch(small, 2), (1,))]:
        simulation.step(20)
        expected, found = simulation.observe(), simulation.observe_on_device()
        assert found.keys() == expected.keys() - {"tti", "measured_ttis"}
        links = [(0, 0), (3, 2)]
        matrices = simulation.channels_on_device(*entry, links)
        np.testing.assert_allclose(matrices.to_host(), simulation.channels(*entry, links), rtol=1e-2)
        simulation.adjust_cells(offset_db=found["cell_dl_load"])
        simulation.step(5)
        np.testing.assert_array_equal(simulation.observe()["cell_offset_db"], expected["cell_dl_load"])
        np.testing.assert_array_equal(np.asarray(found["cell_on"]), expected["cell_on"], strict=True)
        for name, column in found.items():
            assert column.shape == expected[name].shape
            for values in (
                column.to_host(),
                np.from_dlpack(column, device="cpu"),
                np.from_dlpack(column, device="cpu", copy=True),
            ):
                np.testing.assert_array_equal(values, expected[name], strict=True)


def test_pytorch_takes_the_arrays_where_they_are(small):
    torch = pytest.importorskip("torch")
    simulation = ltemimo.Simulation(small, backend="cuda" if torch.cuda.is_available() else "cpu")
    simulation.step(20)
    expected = simulation.observe()
    seen = {name: torch.from_dlpack(column) for name, column in simulation.observe_on_device().items()}
    matrices = torch.from_dlpack(simulation.channels_on_device([(0, 0)]))
    assert seen["user_cqi"].is_cuda == matrices.is_cuda == torch.cuda.is_available()
    np.testing.assert_allclose(matrices.cpu().numpy(), simulation.channels([(0, 0)]), rtol=1e-2)
    simulation.adjust_cells(offset_db=2 * seen["cell_dl_load"], on=seen["cell_on"])
    simulation.step()
    np.testing.assert_array_equal(simulation.observe()["cell_offset_db"], 2 * expected["cell_dl_load"])
    del simulation
    for name, tensor in seen.items():
        np.testing.assert_array_equal(tensor.cpu().numpy(), expected[name], strict=True)


def test_a_refused_adjustment_of_all_cells_changes_none(flat):
    simulation = ltemimo.Simulation(flat)
    with pytest.raises(ltemimo.InputError, match=r"Cell 1: .* 999"):
        simulation.adjust_cells(power_dbm=[10, 999])
    with pytest.raises(ltemimo.InputError, match=r"shape \(3,\). Use numbers of \(2,\)"):
        simulation.adjust_cells(power_dbm=[10, 10, 10])
    simulation.step()
    assert simulation.observe()["cell_power_dbm"].tolist() == [20, 20]


def test_numpys_own_values_are_taken_as_they_come(flat):
    simulation = ltemimo.Simulation(flat, threads=np.int64(1), lockstep=1)
    simulation.adjust_cell(np.int32(1), on=~simulation.observe()["cell_on"][1])
    simulation.adjust_cells(offset_db=np.array([1, 2], ">f4"), tilt_deg=None)
    simulation.step()
    seen = simulation.observe()
    assert (seen["cell_on"].tolist(), seen["cell_offset_db"].tolist()) == ([True, False], [1, 2])


def test_a_thing_of_the_wrong_kind_is_named(flat):
    for make in (ltemimo.run, ltemimo.Simulation, lambda scenario: ltemimo.SimulationBatch(scenario, 2)):
        with pytest.raises(TypeError, match=r"'city\.toml' is no Scenario"):
            make("city.toml")
    with pytest.raises(TypeError, match="takes a Channel"):
        ltemimo.run(flat, channel=lambda _: -80)


def test_results_can_come_back_from_another_process(flat, tmp_path):
    results = ltemimo.run(flat)
    copy = pickle.loads(pickle.dumps(results))
    assert copy.summary == results.summary
    np.testing.assert_array_equal(copy.users["dl_mbps"], results.users["dl_mbps"])
    with pytest.raises(ltemimo.Error, match="on the original"):
        copy.write(tmp_path)


def test_the_latest_override_wins_and_a_wrong_one_is_called_so(small):
    scenario = small.replace({"users.count": 4}).replace({"users": {"count": 5}}).replace({"users.count": 6})
    assert scenario.settings()["users"]["count"] == 6
    with pytest.raises(ValueError, match=r"^overrides: users\.count"):
        small.replace({"users.count": -1})
