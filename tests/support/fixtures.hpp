#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <ltemimo/ltemimo.hpp>

namespace ltemimo::testing {

/// Whether there is one. If not, and the variable LTEMIMO_REQUIRE_GPU is 1, the calling test fails.
[[nodiscard]] bool has_gpu();

/// Skips the calling test or `SetUp` if there is no GPU.
#define LTEMIMO_NEEDS_GPU() \
  if (!::ltemimo::testing::has_gpu()) GTEST_SKIP() << "There is no GPU."

[[nodiscard]] bool has_gdal();

#define LTEMIMO_NEEDS_GDAL() \
  if (!::ltemimo::testing::has_gdal()) GTEST_SKIP() << "There is no GDAL."

/// Its tests run on the CPU, and on the GPU if there is one.
class EachBackend : public ::testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::cuda) {
      LTEMIMO_NEEDS_GPU();
    }
  }

  [[nodiscard]] static EngineOptions engine() { return {.backend = GetParam()}; }
};

/// The defaults without impairments and the cost of control, which closed forms leave out. The scenarios below start
/// from it.
[[nodiscard]] Scenario ideal();

/// One omnidirectional one-port cell of 0 dBi, and one user in plain sight of it, with no fading or shadowing. Nobody
/// is out of coverage.
[[nodiscard]] Scenario flat_link(double distance_m = 50);

/// The same with the powers set so that each direction has this SNR on every PRB, however many are granted.
[[nodiscard]] Scenario flat_link_at(double snr_db);

/// Seven wrapped sites and few users, with everything on.
[[nodiscard]] Scenario small_network();

/// The same with every option of the radio that has a stage or a state of its own.
[[nodiscard]] Scenario elaborate_network();

/// Traffic, movement, handover, a small cell, coordination and two carriers, all within 150 ms.
[[nodiscard]] Scenario living_network();

/// The same on 61 sites, with districts and neighbour lists. Its fast users leave their districts within the run.
[[nodiscard]] Scenario living_districts();

/// `living_network` without what keeps the MAC on the host, and with packets that grow too old.
[[nodiscard]] Scenario moving_traffic();

/// `moving_traffic` in TDD, with that transmission mode, multi-user MIMO, joint reception and TTI bundling.
[[nodiscard]] Scenario beamed_network(int mode);

/// Seven sites on three bands, one of them TDD, with a narrow cell and a missing one, traffic and fast users.
[[nodiscard]] Scenario banded_network();

/// Without its packets and bearers, so that its MACs can follow an update where they run.
[[nodiscard]] Scenario with_full_buffers(Scenario scenario);

/// Three sectors at 30 dBm on 15 PRBs, and eight users.
[[nodiscard]] Scenario one_site(Receiver receiver, int ports, int antennas, int rx_antennas);

/// Twenty-five listed sites of three sectors, 400 m apart but for the middle nine, which are missing if it has a
/// `hole`.
[[nodiscard]] Scenario listed_town(bool hole = false);

/// Between steps: each kind of action, within the first 60 TTIs. The uplink must have packets.
void act_in_every_way(Simulation& simulation);

/// The results of a run of no duration, on the CPU.
[[nodiscard]] Results attach(Scenario scenario);

/// Gives the first candidate the same PRBs and MCS whenever they are free.
[[nodiscard]] SchedulerFactory fixed_grant(PrbSet prbs, std::optional<int> mcs = {});

/// Every TTI's outcome, kept.
struct Trace {
  std::vector<std::vector<GrantOutcome>> downlink;
  std::vector<std::vector<GrantOutcome>> uplink;
  std::vector<std::vector<CsiReport>> csi;
  std::vector<PacketOutcome> packets;
  std::vector<std::pair<Tti, CellChange>> cell_changes;
  Results results;
};

[[nodiscard]] Trace trace(const Scenario& scenario, SimulationOptions options);

/// Submits a request and waits for it.
inline PhyResult exchange(Phy& phy, const PhyRequest& request) {
  phy.submit(request);
  return phy.collect();
}

template <class Exception>
auto throws_saying(const std::string& words) {
  return ::testing::ThrowsMessage<Exception>(::testing::HasSubstr(words));
}

/// An empty directory that goes with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, const std::string& text);
  [[nodiscard]] std::string read(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

/// users.csv, as it would be written.
[[nodiscard]] std::string users_csv(const Results& results);

/// A file under the folder that the variable LTEMIMO_REFERENCE_DATA names; empty if it is unset.
[[nodiscard]] std::filesystem::path reference_file(const std::string& name);

#define LTEMIMO_NEEDS_REFERENCE_DATA() \
  if (::ltemimo::testing::reference_file("").empty()) GTEST_SKIP() << "LTEMIMO_REFERENCE_DATA is not set."

/// One row of a reference table, by column.
struct Row : std::map<std::string, std::string> {
  [[nodiscard]] double real(const std::string& column) const { return std::stod(at(column)); }
  [[nodiscard]] int whole(const std::string& column) const { return std::stoi(at(column)); }
};

[[nodiscard]] std::vector<Row> reference_table(const std::string& name);

inline const EngineOptions on_cpu{.backend = Backend::cpu};

}  // namespace ltemimo::testing
