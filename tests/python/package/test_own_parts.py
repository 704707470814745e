"""A user's own scheduler, channel, steering and metrics."""

import numpy as np
import pytest

import ltemimo


class Tensor:
    """Has nothing but DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_best_users_are_those_of_a_plain_search(small):
    random = np.random.default_rng(1)
    calls = []

    def schedule(offer):
        scores = random.normal(size=offer.bits.shape)
        chosen = offer.best_users(Tensor(scores))
        for (entry, cell, unit), user in np.ndenumerate(chosen):
            able = np.flatnonzero((offer.cell[entry] == cell) & (offer.bits[entry, :, unit] > 0))
            assert user == (able[scores[entry, able, unit].argmax()] if able.size else -1)
        calls.append((offer.direction, offer.tti))
        return Tensor(chosen)

    ltemimo.SimulationBatch(small, 2, downlink_scheduler=schedule, uplink_scheduler=schedule).step(12)
    assert calls[-2:] == [("downlink", 11), ("uplink", 15)]


def test_an_allocation_sets_the_grants(flat):
    outcomes = []

    def schedule(offer):
        return ltemimo.Allocation([[0] * 3 + [-1] * 3, [1] * 6], mcs=[4, -1], power_offset_db=[-10, 0])

    ltemimo.run(flat, downlink_scheduler=schedule, on_tti=outcomes.append)
    first = outcomes[1].downlink
    assert (first["prbs"].tolist(), first["mcs"][0]) == ([3, 6], 4)
    assert first["power_dbm"] == pytest.approx([20 - 10 * np.log10(2) - 10, 20])


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (np.zeros((2, 5), int), r"of \(2, 6\)"),
        (np.zeros((2, 6)), "whole numbers"),
        (np.full((2, 6), 7), "user 7"),
        (None, "whole numbers"),
    ],
)
def test_a_wrong_answer_is_named(flat, answer, words):
    with pytest.raises(ltemimo.GrantError, match=words):
        ltemimo.run(flat, downlink_scheduler=lambda offer: answer)


def test_what_a_function_raises_passes_through(flat):
    with pytest.raises(ZeroDivisionError):
        ltemimo.run(flat, threads=2, channel=ltemimo.Channel(gain_db=lambda ends: 1 / 0))


def test_paths_in_are_matrices_out_and_numpy_opens_their_file(flat, tmp_path):
    gains, delays_ns = np.array([1e-5, 2e-5j]), np.array([100, 900])
    paths = ltemimo.Paths(delays_ns, [0, 30], [90, 90], [0, 0], [90, 90], gains[:, None, None] * np.eye(2))
    scenario = flat.replace({"channel.fading": "clusters", "users.speed_kmh": 0})
    simulation = ltemimo.Simulation(scenario, channel=ltemimo.Channel(paths=lambda ends: paths))
    simulation.record_channels(tmp_path / "h.npy", [(0, 1), ltemimo.Link(1, 0)], samples=3)
    recorded = np.load(tmp_path / "h.npy")
    assert (recorded.shape, recorded.dtype) == ((3, 2, 6, 1, 1), np.complex64)
    expected = np.exp(-2j * np.pi * np.outer((np.arange(6) - 2.5) * 180e-6, delays_ns)) @ gains
    np.testing.assert_allclose(recorded[2, 0, :, 0, 0], expected, atol=1e-8)
    np.testing.assert_array_equal(recorded[2, :1], simulation.channels([(0, 1)]))


def test_a_file_of_gains(flat, tmp_path):
    (tmp_path / "gains.csv").write_text("x_m,y_m,cell,PG\n100,0,1,-88\n340,0,0,-77\n")
    channel = ltemimo.load_channel(flat, tmp_path / "gains.csv", columns={"gain_db": "PG"})
    users = ltemimo.run(flat, channel=channel).users
    assert users["cell"].tolist() == [1, 0]
    assert users["coupling_loss_db"] == pytest.approx([88, 77])


def test_a_study_steers_each_run_by_its_own_copy(small, tmp_path):
    lent = []

    class Halfway:
        calls = 0

        def __call__(self, simulation):
            self.calls += 1
            if self.calls == 31:
                simulation.leave(0)
                lent.append(simulation)

    present = [ltemimo.Metric("present_users", lambda results: results.users["present_fraction"].sum())]
    scenario = small.replace({"run.drops": 3})
    variants = [
        ltemimo.Variant("all", scenario, metrics=present),
        ltemimo.Variant("one leaves", scenario, steer=Halfway(), metrics=present),
    ]
    table = ltemimo.sweep(variants, tmp_path).table
    assert table["difference"][table["metric"] == "present_users"].tolist() == [0, -0.5]
    with pytest.raises(ltemimo.Error, match="only lent"):
        lent[0].observe()
    with pytest.raises(ltemimo.Error, match="ZeroDivisionError"):
        ltemimo.sweep([ltemimo.Variant("fails", scenario, steer=lambda simulation: 1 / 0)], tmp_path / "other")


def test_a_metric_below_zero_keeps_the_sign_of_its_change_and_has_one_way_to_be_better(small, tmp_path):
    def variant(name, value, better="higher"):
        return ltemimo.Variant(name, small, metrics=[ltemimo.Metric("utility", lambda _: value, better)], version=1)

    assert "+50.0%" in str(ltemimo.sweep([variant("a", -4), variant("b", -2)], tmp_path))
    with pytest.raises(ValueError, match="disagree"):
        ltemimo.sweep([variant("a", -4), variant("b", -2, "lower")], tmp_path / "other")


def test_a_score_for_each_user_is_never_taken_for_one_for_each_unit(small):
    scenario = small.replace({"users.count": 8})  # 3 MHz has as many units.
    plain = ltemimo.run(scenario, downlink_scheduler=lambda offer: offer.best_users(1 / offer.average_bits_per_tti))
    whole = ltemimo.run(
        scenario,
        downlink_scheduler=lambda offer: offer.best_users(
            np.ones_like(offer.bits) / offer.average_bits_per_tti[:, None]
        ),
    )
    np.testing.assert_array_equal(plain.users["dl_mbps"], whole.users["dl_mbps"])
    with pytest.raises(ltemimo.GrantError, match=r"shape \(3,\)"):
        ltemimo.run(scenario, downlink_scheduler=lambda offer: offer.best_users(np.ones(3)))


def test_a_user_beyond_32_bits_does_not_wrap_round(flat):
    with pytest.raises(ltemimo.GrantError, match="4294967296"):
        ltemimo.run(flat, downlink_scheduler=lambda offer: offer.best_users(offer.bits).astype(np.int64) + 2**32)


def test_a_saved_simulation_asks_for_its_scheduler_again(flat, tmp_path):
    options = {"downlink_scheduler": lambda offer: offer.best_users(offer.bits)}
    ltemimo.Simulation(flat, **options).save(tmp_path / "saved")
    with pytest.raises(ltemimo.InputError, match="a scheduler of yours"):
        ltemimo.Simulation.resume(tmp_path / "saved")
    assert ltemimo.Simulation.resume(tmp_path / "saved", **options).now == 0


@pytest.mark.parametrize("nothing", [None, ltemimo.Paths([], [], [], [], [], [])])
def test_a_site_with_no_paths_is_not_heard(flat, nothing):
    direct = ltemimo.Paths([0], [0], [90], [180], [90], [1e-5 * np.eye(2)])
    channel = ltemimo.Channel(paths=lambda ends: direct if ends.cell == 1 else nothing)
    assert ltemimo.Simulation(flat, channel=channel).observe()["user_cell"].tolist() == [1, 1]
    with pytest.raises(TypeError, match="Return a Paths"):
        ltemimo.Simulation(flat, channel=ltemimo.Channel(paths=lambda _: [direct]))
