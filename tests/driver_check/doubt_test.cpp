// Small changes, drift between healthy recordings, and what is not the driver's fault.

#include "driver_check/recordings.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

using driver_check::Case;
using driver_check::Recording;
using driver_check::Work;
using ::testing::Contains;
using ::testing::HasSubstr;

std::vector<Recording> healthy_recordings() {
  std::vector<Recording> all;
  for (const char* name : {"1", "2", "3", "prompt-callbacks", "late-callbacks", "held-up-enqueues"})
    all.push_back(recorded(std::string{"healthy-"} + name));
  return all;
}

Recording with_host(Recording recording, double sorting_us, double stretch = 1) {
  for (const auto& [key, value] : {std::pair{"sorting_us", sorting_us}, {"system_call_ns", 100}, {"stretch", stretch}})
    recording.host[key].assign(recording.processes, value);
  return recording;
}

TEST(Drift, HealthyPairsDoNotRegressEvenAtZeroThresholds) {
  const std::vector<Recording> healthy = healthy_recordings();
  for (const Recording& baseline : healthy) {
    for (const Recording& recording : healthy) {
      const StreamReport report = compare(baseline, recording, {.relative_pct = 0, .absolute_us = 0});
      EXPECT_NE(report.verdict, StreamVerdict::regression) << report.summary;
    }
  }
}

TEST(Drift, AChangeOfOneFigureIsNotTakenForIt) {
  const Recording base = recorded("healthy-1");
  const Recording slower = changed(base, [](const Case& each, const auto&, double us) {
    return each == Case{.launch = LaunchMode::graph, .completion = Completion::polling} ? 1.15 * us : us;
  });
  EXPECT_EQ(compare(base, slower).verdict, StreamVerdict::pass);
  EXPECT_EQ(compare(base, slower, {.relative_pct = 0, .absolute_us = 0}).verdict, StreamVerdict::regression);
}

TEST(SmallChanges, ATenthInAllCasesIsCaught) {
  const std::vector<Recording> healthy = healthy_recordings();
  for (int baseline = 0; baseline < 3; ++baseline) {
    const StreamReport report = compare(healthy[baseline], slowed(healthy[(baseline + 1) % 3], 1.1));
    EXPECT_EQ(report.verdict, StreamVerdict::regression);
    EXPECT_THAT(report.summary, HasSubstr("All cases"));
  }
  EXPECT_EQ(compare(healthy[0], slowed(healthy[1], 1.1), {.relative_pct = 25}).verdict, StreamVerdict::pass);
}

TEST(SmallChanges, AHalfInOneCaseIsCaughtAndNamedInSpiteOfItsCallbacks) {
  for (const Case& slow :
       {Case{.work = Work::real, .launch = LaunchMode::graph}, Case{.work = Work::empty, .streams = 16},
        Case{.traffic = driver_check::Traffic::uplink, .streams = 1}}) {
    const Recording recording = changed(
        recorded("healthy-2"), [&](const Case& each, const auto&, double us) { return each == slow ? 1.5 * us : us; });
    const StreamReport report = compare(recorded("healthy-1"), recording);
    EXPECT_EQ(report.verdict, StreamVerdict::regression) << slow.id();
    EXPECT_THAT(report.summary, HasSubstr(slow.id()));
  }
}

TEST(SmallChanges, ACaseOfTwoSpeedsHasSlowedOnlyIfBothHave) {
  const Case lone{
      .traffic = driver_check::Traffic::uplink, .work = Work::copies, .streams = 1, .launch = LaunchMode::graph};
  const auto with_speeds = [&](int late_processes, double factor) {
    Recording recording = recorded("calls/healthy-1");
    for (const auto* figure : {&driver_check::tti_time, &driver_check::latency_median}) {
      std::vector<double>& us = recording.cases.at(lone.id()).at(figure->key);
      std::ranges::fill(us, factor * 28);
      std::fill_n(us.begin(), late_processes, factor * 56);
    }
    return recording;
  };
  const int all = recorded("calls/healthy-1").processes;
  for (const auto& [before, after] : {std::pair{1, all - 1}, {0, all - 1}, {1, all}})
    EXPECT_EQ(compare(with_speeds(before, 1), with_speeds(after, 1)).verdict, StreamVerdict::pass) << before << after;
  const StreamReport report = compare(with_speeds(2, 1), with_speeds(2, 1.5));
  EXPECT_EQ(report.verdict, StreamVerdict::regression);
  EXPECT_THAT(report.summary, HasSubstr(lone.id()));
}

TEST(OtherBuilds, TheSimulatorsOwnKernelsAreNotHeldAgainstTheDriver) {
  const Recording base = recorded("healthy-1");
  Recording rebuilt =
      changed(base, [](const Case& each, const auto&, double us) { return each.work == Work::real ? 5 * us : us; });
  rebuilt.environment["model"] = "another";
  const StreamReport report = compare(base, rebuilt);
  EXPECT_EQ(report.verdict, StreamVerdict::pass) << report.summary;
  EXPECT_THAT(report.notes, Contains(HasSubstr("another build")));
  EXPECT_EQ(compare(base, slowed(rebuilt, 2)).verdict, StreamVerdict::regression);
}

TEST(Pooling, WhatAnyOfItsRecordingsDidIsHealthy) {
  const Recording prompt = recorded("healthy-prompt-callbacks");
  const Recording late = recorded("healthy-late-callbacks");
  const StreamRecording pool = pool_streams(std::array{wrap(prompt), wrap(prompt), wrap(prompt), wrap(late)});
  EXPECT_EQ(pool.processes(), 32);
  EXPECT_EQ(compare(prompt, late, {.callback_us = 0}).verdict, StreamVerdict::regression);
  EXPECT_EQ(compare(pool.data(), late, {.callback_us = 0}).verdict, StreamVerdict::pass);
  EXPECT_EQ(compare(pool.data(), recorded("callbacks")).cause, StreamCause::slow_callbacks);

  const Scratch scratch;
  pool.save(scratch.path() / "pool.json");
  const StreamRecording again =
      pool_streams(std::array{StreamRecording::load(scratch.path() / "pool.json"), wrap(with_host(late, 200))});
  EXPECT_THAT(again.data().pooled, ::testing::ElementsAre(8, 8, 8, 8, 8));
  EXPECT_TRUE(again.data().host.empty());
}

TEST(Pooling, RefusesWhatDoesNotBelong) {
  Recording other = recorded("healthy-2");
  other.environment["gpu"] = "NVIDIA H200";
  const auto pool_with = [](const Recording& second) {
    return [=] { std::ignore = pool_streams(std::array{wrap(recorded("healthy-1")), wrap(second)}); };
  };
  EXPECT_THAT(pool_with(other), throws_saying<InputError>("H200"));
  EXPECT_THAT(pool_with(recorded("hang")), throws_saying<InputError>("Recording 2"));
  EXPECT_THROW(std::ignore = pool_streams({}), InputError);
}

void expect_inconclusive(const StreamReport& report, StreamCause cause, const char* words) {
  EXPECT_EQ(report.verdict, StreamVerdict::inconclusive) << report.summary;
  EXPECT_EQ(report.cause, cause);
  EXPECT_THAT(report.summary, HasSubstr(words));
  EXPECT_EQ(std::ranges::count(report.checks, StreamVerdict::regression, &StreamCheck::verdict), 0);
}

TEST(Disturbance, ASharedCardExcusesSlownessButNoWrongResult) {
  const auto shared = [](Recording recording) {
    recording.card["other_processes"] = {0, 1, 1};
    return recording;
  };
  const Recording base = recorded("healthy-1");
  expect_inconclusive(compare(base, shared(slowed(base, 8))), StreamCause::shared_card, "The GPU is shared");
  expect_inconclusive(judge_streams(wrap(shared(recorded("one-queue")))), StreamCause::shared_card,
                      "The GPU is shared");
  EXPECT_EQ(compare(base, shared(base)).verdict, StreamVerdict::pass);
  EXPECT_EQ(compare(base, shared(recorded("wrong_result"))).verdict, StreamVerdict::regression);
  // An idle context, such as that of the test program itself, was there both times.
  EXPECT_EQ(compare(shared(base), shared(recorded("launches"))).verdict, StreamVerdict::regression);
}

TEST(Disturbance, ARuleThatOnlySomeProcessesBreakIsPutDownToASharedCard) {
  Recording recording = recorded("healthy-1");
  for (const Case& each : driver_check::matrix()) {
    if (each.traffic == driver_check::Traffic::interleaved) recording.cases.at(each.id()).at("tti_us").front() *= 10;
  }
  EXPECT_THAT(judge_streams(wrap(recording)).summary, HasSubstr("Some processes break"));
  recording.card["other_processes"] = {1, 0, 0};
  expect_inconclusive(judge_streams(wrap(recording)), StreamCause::shared_card, "The GPU is shared");
}

TEST(Disturbance, AThrottledCardExcusesAsMuchAsItExplains) {
  const Recording base = recorded("healthy-1");
  const auto at_half_clock = [](Recording recording) {
    for (double& mhz : recording.card.at("sm_clock_mhz")) mhz /= 2;
    return recording;
  };
  expect_inconclusive(compare(base, at_half_clock(slowed(base, 2))), StreamCause::slower_card, "from 1980 to 990");
  EXPECT_EQ(compare(base, at_half_clock(recorded("interleave"))).verdict, StreamVerdict::regression);
  Recording unseen = slowed(base, 1.5);
  unseen.card.clear();
  for (double& us : unseen.controls.at("full_grid_us")) us *= 1.5;
  expect_inconclusive(compare(base, unseen), StreamCause::slower_card, "throttled or shared");
}

TEST(Disturbance, ASlowerOrBusyHostIsNamed) {
  const Recording base = with_host(recorded("healthy-1"), 200);
  const Recording slow = recorded("launches");
  EXPECT_EQ(compare(base, with_host(slow, 200)).verdict, StreamVerdict::regression);
  expect_inconclusive(compare(base, with_host(slow, 320)), StreamCause::slower_host, "from 200 to 320 us");
  expect_inconclusive(compare(base, with_host(recorded("stalls"), 200, 2)), StreamCause::slower_host,
                      "only 50% of its core");
  EXPECT_EQ(compare(base, with_host(recorded("interleave"), 320)).verdict, StreamVerdict::regression);
  EXPECT_EQ(compare(base, with_host(recorded("stalls"), 320)).verdict, StreamVerdict::regression);
  Recording other = slow;
  other.environment["cpu"] = "Another processor";
  expect_inconclusive(compare(base, other), StreamCause::slower_host, "Another processor");
  other = recorded("callbacks");
  other.environment["cpu_cores"] = "1";
  expect_inconclusive(compare(base, other), StreamCause::slower_host, "1 cores");
}

TEST(Series, StepsAreFoundInTheOrderOfTheDrivers) {
  std::vector<StreamSeriesEntry> series;
  for (const auto& [name, driver] : {std::pair{"healthy-3", "580.105.08"},
                                     {"hang", "575.57"},
                                     {"healthy-1", "570.86.16"},
                                     {"launches", "580.95.05"},
                                     {"healthy-2", "570.124.06"},
                                     {"launches", "580.65.06"}}) {
    Recording recording = recorded(name);
    recording.environment["driver"] = driver;
    series.push_back({name, wrap(recording)});
  }
  series = compare_stream_series(series);
  std::vector<std::string> seen;
  for (const StreamSeriesEntry& entry : series) seen.push_back(entry.name + ":" + entry.step.substr(0, 5));
  EXPECT_THAT(seen, ::testing::ElementsAre("healthy-1:", "healthy-2:", "hang:Worse", "launches:Worse",
                                           "launches:", "healthy-3:Bette"));
  EXPECT_THAT(series[3].figures, Contains("interleaved/empty/4/single/polling enqueue_p50_us"));
}

}  // namespace
}  // namespace ltemimo::testing
