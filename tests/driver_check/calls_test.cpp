// Verdicts on single calls, on the start, and on the CPU and memory.

#include "driver_check/driver_names.hpp"
#include "driver_check/recordings.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

using driver_check::Recording;
using driver_check::Series;
using ::testing::Contains;
using ::testing::HasSubstr;

class Calls : public ::testing::Test {
 protected:
  [[nodiscard]] Series& times_us() { return recording_.tables.at("call_us"); }
  [[nodiscard]] StreamReport judge(const StreamThresholds& thresholds = {}) const {
    return compare(baseline_, recording_, thresholds);
  }
  void add_us(const std::string& row, double us) {
    for (double& each : times_us().at(row)) each += us;
  }

  Recording baseline_ = recorded("calls/healthy-1");
  Recording recording_ = recorded("calls/healthy-2");
};

TEST_F(Calls, HealthyOnesPassAtAnyThreshold) {
  EXPECT_EQ(judge().verdict, StreamVerdict::pass);
  EXPECT_NE(judge({.relative_pct = 0, .absolute_us = 0}).verdict, StreamVerdict::regression);
}

TEST_F(Calls, AStallIsNamedInTheRuntimesAndTheDriversWords) {
  for (const auto& [row, words] : {std::pair{"cudaEventRecord", "cudaEventRecord (cuEventRecord) went"},
                                   {"cudaMallocAsync", "cudaMallocAsync (cuMemAllocAsync) went"},
                                   {"cudaMemcpyAsync, down", "cudaMemcpyAsync (cuMemcpyDtoHAsync, down) went"},
                                   {"cudaHostRegister", "cudaHostRegister (cuMemHostRegister) went"},
                                   {"cublasDestroy", "cublasDestroy went"}}) {
    add_us(row, 50);
    const StreamReport report = judge();
    EXPECT_EQ(report.cause, StreamCause::slow_call) << row;
    EXPECT_THAT(report.summary, HasSubstr(words));
    EXPECT_THAT(report.reproducer, HasSubstr(std::string{"figure = \""} + row + '"'));
    EXPECT_EQ(judge({.absolute_us = 500}).verdict, StreamVerdict::pass) << row;
    add_us(row, -50);
  }
}

TEST_F(Calls, OnAnotherCardOnlyTheCostlyOnesMayDrift) {
  baseline_.environment["card"] = "one";
  recording_.environment["card"] = "another";
  add_us("cublasDestroy", 40);
  EXPECT_EQ(judge().verdict, StreamVerdict::pass);
  add_us("cudaEventRecord", 50);
  EXPECT_EQ(judge().cause, StreamCause::slow_call);
}

TEST_F(Calls, FiftyMicrosecondsInAnyPlainOneAreCaught) {
  for (const auto& [row, samples] : Series{times_us()}) {
    if (row.find(',') != std::string::npos || std::ranges::min(samples) < 9)
      continue;  // The costly ones are the hardest.
    add_us(row, 50);
    EXPECT_THAT(judge().summary, HasSubstr(row));
    add_us(row, -50);
  }
}

/// Its enqueue calls took 1.4 times as long as the others', and its sort no longer.
TEST_F(Calls, AHealthyMachineWithSlowerMemoryIsNoRegression) {
  const Recording slower = recorded("calls/healthy-slower-memory");
  for (const Recording& other : {baseline_, recording_}) {
    EXPECT_EQ(compare(other, slower).verdict, StreamVerdict::pass);
    EXPECT_EQ(compare(slower, other).verdict, StreamVerdict::pass);
  }
}

TEST_F(Calls, WhatSlowsEveryCallIsPutDownToTheHostOnAnotherMachineOrIfItsMemoryHasSlowed) {
  recording_ = slowed(recording_, 1.8);
  EXPECT_EQ(judge().verdict, StreamVerdict::regression);
  Recording elsewhere = recording_;
  elsewhere.environment["card"] = "another";
  EXPECT_EQ(compare(baseline_, elsewhere).verdict, StreamVerdict::inconclusive);
  EXPECT_THAT(compare(baseline_, elsewhere).summary, HasSubstr("the card is not the baseline's"));
  EXPECT_EQ(compare(baseline_, slowed(elsewhere, 2)).verdict, StreamVerdict::regression);
  baseline_.host["memory_ns"].assign(baseline_.processes, 100);
  recording_.host["memory_ns"].assign(recording_.processes, 180);
  EXPECT_EQ(judge().verdict, StreamVerdict::inconclusive);
  EXPECT_THAT(judge().summary, HasSubstr("memory went from 100 to 180 ns"));
}

TEST_F(Calls, AFaultInOnlySomeProcessesIsNoPass) {
  for (const auto& [samples, name] : {std::pair{&times_us().at("cudaEventRecord"), "cudaEventRecord"},
                                      {&recording_.upkeep.at("host_growth_kib"), "growth of the host's memory"}}) {
    const std::vector<double> healthy = *samples;
    for (int slow = 1; slow <= 11; ++slow) {
      (*samples)[slow] += 50;
      EXPECT_EQ(judge().verdict == StreamVerdict::pass, slow == 1) << slow;
    }
    EXPECT_THAT(judge().summary, HasSubstr(name));
    *samples = healthy;
  }
}

TEST_F(Calls, ACaseOfOneStreamKeepsItsAllowanceOnlyOnAnotherCard) {
  const driver_check::Case slow{.work = driver_check::Work::empty, .streams = 1};
  recording_ =
      changed(recording_, [&](const auto& each, const auto&, double us) { return each == slow ? 1.5 * us : us; });
  EXPECT_THAT(judge().summary, HasSubstr(slow.id()));
  recording_.environment["card"] = "another";
  EXPECT_EQ(judge().verdict, StreamVerdict::pass);
}

TEST_F(Calls, ACheapQueryThatSlowsManyTimesIsCaughtWithinTheAbsoluteThreshold) {
  add_us("cudaPointerGetAttributes, of pageable memory", 2);
  EXPECT_THAT(judge().summary, HasSubstr("cudaPointerGetAttributes (cuPointerGetAttributes, of pageable memory)"));
}

TEST_F(Calls, TheCallIsNamedBesideWhatItDoesToTheMatrix) {
  recording_ = slowed(recording_, 3);
  add_us("cudaLaunchKernel", 50);
  const StreamReport report = judge();
  EXPECT_EQ(report.cause, StreamCause::slow_launches);
  EXPECT_THAT(report.summary, HasSubstr("cudaLaunchKernel (cuLaunchKernel)"));
}

TEST_F(Calls, OneThatUsedToSucceedMayNotFail) {
  times_us().erase("cudaHostRegister");
  recording_.failed_calls["cudaHostRegister"] = "cudaErrorNotSupported";
  recording_.card["other_processes"] = {1, 1, 1};
  EXPECT_EQ(judge().cause, StreamCause::failed_call);
  EXPECT_THAT(judge().summary, HasSubstr("now fails with cudaErrorNotSupported"));
  EXPECT_EQ(judge_streams(wrap(recording_)).verdict, StreamVerdict::pass);
  EXPECT_EQ(compare(recording_, recording_).verdict, StreamVerdict::pass);
}

TEST_F(Calls, NorMayOneThatOnlyPreparesForOthers) {
  recording_.failed_calls["cuLinkAddData"] = "status 221";
  EXPECT_EQ(judge().verdict, StreamVerdict::pass);  // For all that the baseline shows, it never worked.
  times_us().erase("cuModuleLoadData");
  EXPECT_EQ(judge().cause, StreamCause::failed_call);
}

TEST_F(Calls, APoolExcusesWhatAnyOfItsRecordingsDidThoughSomeLackTheCalls) {
  Recording without = baseline_;
  without.tables.clear();
  for (double& us : times_us().at("cudaGraphLaunch")) us *= 3;
  const StreamRecording pool =
      pool_streams(std::array{wrap(baseline_), wrap(without), wrap(baseline_), wrap(baseline_), wrap(recording_)});
  EXPECT_EQ(compare(pool.data(), recording_).verdict, StreamVerdict::pass);
}

TEST_F(Calls, TheStartTheCpuAndMemoryAreJudged) {
  for (const auto& [series, key, value, cause] :
       {std::tuple{&Recording::cold_start, "context_ms", 1000.0, StreamCause::slow_start},
        {&Recording::cold_start, "first_job_ms", 150, StreamCause::slow_start},
        {&Recording::upkeep, "event_wait_cpu_pct", 100, StreamCause::busy_waiting},
        {&Recording::upkeep, "host_growth_kib", 4, StreamCause::memory_growth},
        {&Recording::upkeep, "device_growth_kib", 64, StreamCause::memory_growth}}) {
    Recording faulty = recording_;
    (faulty.*series).at(key).assign(faulty.processes, value);
    EXPECT_EQ(compare(baseline_, faulty).cause, cause) << key;
  }
}

TEST_F(Calls, AStartThatAnotherProcessHadSpedUpIsNoRegression) {
  recording_.cold_start.at("driver_ms").assign(recording_.processes, 2000);
  baseline_.card["other_processes"] = {1, 1, 1};
  recording_.card["other_processes"] = {0, 0, 0};
  EXPECT_EQ(judge().verdict, StreamVerdict::inconclusive);
}

TEST_F(Calls, ABaselineOfFormatVersion1IsComparedOnWhatBothHave) {
  const Recording old = recorded("healthy-1");
  Recording recent = recorded("healthy-2");
  recent.tables = recording_.tables;
  recent.upkeep = recording_.upkeep;
  const StreamReport report = compare(old, recent);
  EXPECT_EQ(report.verdict, StreamVerdict::pass);
  EXPECT_THAT(report.notes, Contains(HasSubstr("The baseline has no single calls")));
  EXPECT_EQ(compare(old, slowed(recent, 2)).verdict, StreamVerdict::regression);

  const StreamRecording pool = pool_streams(std::array{wrap(old), wrap(recent)});
  for (double& us : recent.tables.at("call_us").at("cudaEventQuery")) us += 50;
  EXPECT_EQ(compare(pool.data(), recent).cause, StreamCause::slow_call);
}

TEST_F(Calls, TheyAreKeptInTheFileAndADamagedRowIsRefused) {
  recording_.failed_calls["cuMemMap"] = "status 801";
  const Recording again = driver_check::parse_recording(to_json(recording_), "It");
  EXPECT_EQ(again.tables, recording_.tables);
  EXPECT_EQ(again.upkeep, recording_.upkeep);
  EXPECT_EQ(again.failed_calls, recording_.failed_calls);
  times_us().at("cudaFree").front() = -1;
  EXPECT_THAT([&] { std::ignore = driver_check::parse_recording(to_json(recording_), "It"); },
              throws_saying<InputError>("cudaFree"));
}

TEST_F(Calls, ARowsNameCannotBecomeCodeInTheReproducer) {
  const std::string name = "x\"; int y;\n//";
  baseline_.tables.at("call_us")[name] = {1, 1, 1};
  times_us()[name] = {99, 99, 99};
  EXPECT_THAT(judge().reproducer, HasSubstr(R"(figure = "x\"; int y;\n//";)"));
}

TEST(DriverNames, ACallWithNoneOfTheDriversStandsAlone) {
  EXPECT_EQ(driver_check::with_driver_name("cudaGetLastError"), "cudaGetLastError");
  EXPECT_EQ(driver_check::with_driver_name("cufftPlan1d, large"), "cufftPlan1d (large)");
}

}  // namespace
}  // namespace ltemimo::testing
