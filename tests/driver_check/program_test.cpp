// A watched program: what its logs mean, and the verdicts on recordings of tests/cuda/forking_program.cu.

#include "driver_check/recordings.hpp"
#include "driver_check/watch_log.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

using driver_check::Recording;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Recording sample_of(std::initializer_list<std::string_view> logs) {
  driver_check::WatchedRun run;
  for (const std::string_view log : logs) run.add_process(log);
  return run.sample();
}

auto is_one(double value) { return ElementsAre(DoubleNear(value, 1e-3 * value)); }

TEST(WatchLog, TotalsAddUpOverFlushesVersionsAndProcesses) {
  // ln 1000 = 6.9078 and ln 8000 = 8.9872, so the three calls' geometric mean is 2 us.
  const Recording sample =
      sample_of({"calls 1 1000 6.9078 0 cudaEventRecord_v3020\ncalls 1 1000 6.9078 0 cudaEventRecord_ptsz_v7000\n"
                 "kernels 2 2000 13.8155 256 _Z3addPfi\n",
                 "calls 1 8000 8.9872 400 cudaEventRecord_v3020\ncalls 9 9"});
  EXPECT_THAT(sample.tables.at("call_us").at("cudaEventRecord"), is_one(2));
  EXPECT_THAT(sample.tables.at("call_count"), ElementsAre(::testing::Pair("cudaEventRecord", ElementsAre(3))));
  EXPECT_EQ(sample.failed_calls.at("cudaEventRecord"), "error 400");
  EXPECT_THAT(sample.tables.at("kernel_us").at("add(float*, int)"), is_one(1));
  EXPECT_THAT(sample.tables.at("kernel_threads").at("add(float*, int)"), ElementsAre(128));
}

TEST(WatchLog, AKernelIsLateOnlyFromWhenItsStreamIsFree) {
  // The first starts 8 us after its launch, and the second 2 us after the first. The third is its graph's second.
  const Recording sample =
      sample_of({"kernel 2 110000 210000 0 7 \nkernel 1 8000 108000 0 7 \nkernel 2 160000 210000 0 8 \n"
                 "call 1 0 3000 cudaLaunchKernel_v7000\ncall 2 3000 6000 cudaGraphLaunch_v10000\n"});
  EXPECT_THAT(sample.upkeep.at("start_delay_us"), is_one(4));
  EXPECT_THAT(sample.upkeep.at("overlap"), is_one(250.0 / 200));
}

TEST(WatchLog, AWaitIsNotChargedForTheGpusWork) {
  const Recording sample =
      sample_of({"kernel 1 0 500000 0 7 \ncall 2 1000 506000 cudaStreamSynchronize_v3020\n"
                 "kernel 3 600000 900000 0 7 \ncopy 4 902000 950000 0 7 \ncall 4 610000 955000 cudaMemcpy_v3020\n"
                 "calls 1 505000 13.1 0 cudaStreamSynchronize_v3020\ncalls 1 345000 12.7 0 cudaMemcpy_v3020\n"});
  EXPECT_THAT(sample.tables.at("call_us").at("cudaStreamSynchronize"), is_one(6));
  EXPECT_THAT(sample.tables.at("call_us").at("cudaMemcpy"), is_one(2 + 5));
}

TEST(WatchLog, AFailureOfCuptiIsNoSample) {
  EXPECT_THAT([] { sample_of({"error CUPTI_ERROR_NOT_INITIALIZED\n"}); },
              throws_saying<DeviceError>("NOT_INITIALIZED"));
}

StreamReport against_healthy(const Recording& recording) { return compare(recorded("program/healthy-1"), recording); }

TEST(WatchedProgram, TheVerdictSaysWhatHasChanged) {
  EXPECT_EQ(against_healthy(recorded("program/healthy-2")).verdict, StreamVerdict::pass);
  for (const auto& [name, cause, words] :
       {std::tuple{"stalled-call", StreamCause::slow_call, "The driver is slower: cudaEventRecord"},
        {"longer-kernels", StreamCause::slow_kernels, "Kernels are slower: run_for(int)"},
        {"more-launches", StreamCause::program_changed, "run_for(int) is launched 24000 times, and was 2400"}}) {
    const StreamReport report = against_healthy(recorded(std::string{"program/"} + name));
    EXPECT_EQ(report.verdict, StreamVerdict::regression) << name;
    EXPECT_EQ(report.cause, cause) << name;
    EXPECT_THAT(report.summary, HasSubstr(words));
    EXPECT_EQ(report.reproducer, "");
  }
}

TEST(WatchedProgram, ALargerLaunchIsTheProgramsOwnDoing) {
  Recording larger = recorded("program/longer-kernels");
  for (double& threads : larger.tables.at("kernel_threads").at("run_for(int)")) threads *= 2;
  EXPECT_EQ(against_healthy(larger).cause, StreamCause::program_changed);
}

TEST(WatchedProgram, LaunchesThatVaryBetweenRunsStillShowAChange) {
  Recording more = recorded("program/more-launches");
  more.tables.at("kernel_count").at("run_for(int)") = {24000, 24700, 24100, 24300, 24000};
  EXPECT_THAT(against_healthy(more).summary, HasSubstr("run_for(int) is launched 24700 times"));
}

TEST(WatchedProgram, AFewMoreOfTheRuntimesOwnCallsDoNotHideTheDriver) {
  Recording stalled = recorded("program/stalled-call");
  stalled.tables.at("call_count").at("cuDeviceGetAttribute").assign(5, 360);
  EXPECT_EQ(against_healthy(stalled).cause, StreamCause::slow_call);
}

TEST(WatchedProgram, AStallIsProvenByThreeRunsThatDisagreeByFarLess) {
  Recording before = recorded("program/healthy-1");
  Recording after = before;
  before.tables.at("call_us").at("cudaLaunchKernel") = {8.6, 7.0, 5.6};
  after.tables.at("call_us").at("cudaLaunchKernel") = {57.1, 57.3, 57.5};
  EXPECT_EQ(compare(before, after).cause, StreamCause::slow_call);
}

TEST(WatchedProgram, RareStallsShowInTheMean) {
  // ln 8000 = 8.9872. Of 1,000 launches, ten take 5 ms in place of 8 us.
  const auto with = [](const char* name, std::string_view log) {
    Recording recording = recorded(name);
    for (int run = 0; run < recording.processes; ++run)
      recording.tables["call_mean_us"]["cudaLaunchKernel"].push_back(
          sample_of({log}).tables.at("call_mean_us").at("cudaLaunchKernel").at(0));
    return recording;
  };
  EXPECT_THAT(compare(with("program/healthy-1", "calls 1000 8e6 8987.2 0 cudaLaunchKernel\n"),
                      with("program/healthy-2", "calls 1000 57.92e6 9051.6 0 cudaLaunchKernel\n"))
                  .summary,
              HasSubstr("went from 8.00 to 57.92 us on average"));
}

TEST(WatchedProgram, FewerCoresExcuseALongerRun) {
  Recording slower = recorded("program/healthy-2");
  for (double& ms : slower.upkeep.at("program_ms")) ms *= 2;
  EXPECT_EQ(against_healthy(slower).verdict, StreamVerdict::regression);
  slower.environment["cpu_cores"] = "4";
  EXPECT_EQ(against_healthy(slower).cause, StreamCause::slower_host);
}

TEST(WatchedProgram, FiguresOfTheOtherKindOfRecordingAreIgnored) {
  for (const char* name : {"program/healthy-1", "calls/healthy-1"}) {
    Recording before = recorded(name);
    Recording after = before;
    const char* key = before.program.empty() ? "program_ms" : "driver_ms";
    before.upkeep[key] = {100, 100, 100};
    after.upkeep[key] = {9000, 9000, 9000};
    EXPECT_EQ(compare(before, after).verdict, StreamVerdict::pass) << name;
  }
}

TEST(WatchedProgram, AChangeThatSlowsNothingPassesAndIsMentioned) {
  const StreamReport report = compare(recorded("program/more-launches"), recorded("program/healthy-2"));
  EXPECT_EQ(report.verdict, StreamVerdict::pass);
  EXPECT_THAT(report.summary, HasSubstr("own calls have changed"));
}

TEST(WatchedProgram, LostOverlapAndLateStartsAreTheDrivers) {
  for (const auto& [key, factor, cause] :
       {std::tuple{"overlap", 0.5, StreamCause::lost_overlap}, {"start_delay_us", 4, StreamCause::slow_launches}}) {
    Recording recording = recorded("program/healthy-2");
    for (double& value : recording.upkeep.at(key)) value *= factor;
    EXPECT_EQ(against_healthy(recording).cause, cause);
  }
}

TEST(WatchedProgram, AThrottledCardExcusesItsKernels) {
  Recording throttled = recorded("program/longer-kernels");
  for (double& mhz : throttled.card.at("sm_clock_mhz")) mhz /= 1.3;
  EXPECT_EQ(against_healthy(throttled).verdict, StreamVerdict::inconclusive);
}

TEST(WatchedProgram, ItIsNotComparedWithTheProbes) {
  EXPECT_EQ(against_healthy(recorded("calls/healthy-1")).verdict, StreamVerdict::not_comparable);
}

}  // namespace
}  // namespace ltemimo::testing
