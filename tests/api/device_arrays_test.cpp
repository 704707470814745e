#include <cstring>

#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

/// Each column's bytes, since NaN equals nothing.
template <class AnObservation>
std::map<std::string, std::vector<std::byte>> bytes_of_columns(const AnObservation& seen) {
  std::map<std::string, std::vector<std::byte>> all;
  for_each_column(seen, [&](const char* name, const auto& column, int /*width*/) {
    std::vector<std::byte>& bytes = all[name];
    bytes.resize(column.size() * sizeof *column.data());
    std::optional<int> gpu;
    if constexpr (std::is_same_v<AnObservation, DeviceObservation>) gpu = column.gpu();
    copy_to_host(bytes.data(), column.data(), bytes.size(), gpu);
  });
  return all;
}

TEST_P(EachBackend, AnObservationOnTheDeviceIsTheHostsAndOutlivesItsBatch) {
  for (const bool mac_on_host : {false, true}) {
    std::optional<SimulationBatch> batch{
        std::in_place, banded_network(), 2,
        SimulationOptions{.engine = {.backend = GetParam(), .mac_on_host = mac_on_host}}};
    batch->step(30);
    batch->push_packet(1, Direction::uplink, 3, 500);
    const DeviceObservation on_device = batch->observe_on_device();
    const Observation expected = batch->observe();
    batch->step(5);
    batch.reset();
    EXPECT_EQ(on_device.users.cqi.gpu().has_value(), GetParam() == Backend::cuda);
    EXPECT_EQ(std::pair(on_device.tti, on_device.entries), std::pair(expected.tti, 2));
    EXPECT_EQ(bytes_of_columns(on_device), bytes_of_columns(expected));
    EXPECT_EQ(on_device.users.cell.to_host(), expected.users.cell);
  }
}

TEST_P(EachBackend, AnObservationAfterTheEndHasEveryBitOfTheResults) {
  Simulation simulation{flat_link(), {.engine = engine()}};
  simulation.step(80);
  simulation.finish();
  const std::vector<std::int64_t> expected{simulation.results().downlink.delivered_bits};
  EXPECT_GT(expected[0], 0);
  EXPECT_EQ(simulation.observe().users.downlink.delivered_bits, expected);
  EXPECT_EQ(simulation.observe_on_device().users.downlink.delivered_bits.to_host(), expected);
}

TEST_P(EachBackend, AUserThatIsNotThereIsObservedWithNoChannelQuality) {
  Simulation simulation{flat_link(), {.engine = engine()}};
  simulation.step(20);
  EXPECT_GT(simulation.observe().users.cqi[0], 0);
  simulation.leave(0);
  simulation.step();
  const Observation seen = simulation.observe();
  EXPECT_EQ(std::tuple(seen.users.cqi[0], seen.users.downlink.rank[0], seen.users.uplink.bits_per_prb[0]),
            std::tuple(0.0F, 0, 0.0F));
}

/// The host's are held to independent sums of the rays in own_channel_test.cpp.
void expect_the_hosts_matrices(const SimulationBatch& batch, const std::vector<Link>& links) {
  const ChannelMatrices expected = batch.channels(1, links);
  const DeviceChannelMatrices found = batch.channels_on_device(1, links);
  const std::vector<std::complex<float>> values = found.values.to_host();
  EXPECT_EQ(std::tuple(found.tti, found.links, found.prbs), std::tuple(expected.tti, expected.links, expected.prbs));
  ASSERT_EQ(values.size(), expected.values.size());
  const std::size_t each = values.size() / links.size();
  for (std::size_t link = 0; link < links.size(); ++link) {
    double power = 0;
    double error = 0;
    for (std::size_t i = link * each; i < (link + 1) * each; ++i) {
      power += std::norm(std::complex<double>{expected.values[i]});
      error += std::norm(std::complex<double>{values[i] - expected.values[i]});
    }
    // Each back end has its own sines, of about 1e-5.
    ASSERT_LE(error, 1e-6 * power) << "Link " << link;
    ASSERT_GT(power, 0);
  }
}

TEST_P(EachBackend, SlowMatricesOnTheDeviceAreTheHostsForEveryKindOfLink) {
  std::vector<Scenario> scenarios{small_network(), small_network(), living_network(), living_network(),
                                  banded_network()};
  scenarios[1].channel.fading = Fading::identity;
  scenarios[2].channel.fading = Fading::epa;
  for (const Scenario& scenario : scenarios) {
    SimulationBatch batch{scenario, 2, {.engine = engine()}};
    batch.step(57);
    const Network& network = batch.network(1);
    for (const Direction direction : {Direction::downlink, Direction::uplink}) {
      std::vector<Link> links;
      for (int user = 0; user < std::ssize(network.users); ++user) {
        for (int cell = 0; cell < std::ssize(network.cells); ++cell) links.push_back({direction, user, cell});
      }
      if (direction == Direction::downlink && !scenario.secondary_carrier.empty()) links[1].secondary_carrier = 1;
      expect_the_hosts_matrices(batch, links);
    }
  }
}

TEST_P(EachBackend, AWrongLinkOnTheDeviceIsRefusedAndTheRunGoesOn) {
  Simulation simulation{flat_link(), {.engine = engine()}};
  EXPECT_THAT([&] { std::ignore = simulation.channels_on_device(std::array{Link{.user = 1}}); },
              throws_saying<InputError>("user is 1"));
  simulation.step();
  EXPECT_EQ(simulation.channels_on_device(std::array{Link{}}).links, 1);
}

}  // namespace
}  // namespace ltemimo::testing
