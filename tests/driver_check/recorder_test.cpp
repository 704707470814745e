// The recorder's handling of probe processes, with shell scripts in their place.

#include "driver_check/recorder.hpp"

#include <nlohmann/json.hpp>

#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

using namespace std::chrono_literals;
using driver_check::parse_recording;
using driver_check::Recording;
using ::testing::Ge;

class Recorder : public ::testing::Test {
 protected:
  Recorder() {
    Recording sample;
    sample.processes = 1;
    sample.environment["gpu"] = "Test card";
    for (const driver_check::Figure& control : driver_check::controls) sample.controls[control.key] = {7};
    scratch_.write("sample", nlohmann::json{{"part", to_json(sample)}}.dump() + "\n");
  }

  /// The script may call `report`, which sends a whole sample, and `begin ACTIVITY`, which has a second's patience.
  Recording record(const std::string& script, const StreamRecordOptions& options = {.processes = 3}) {
    const std::string functions =
        R"(cd "$0"; report() { cat sample >&3; }; begin() { echo "{\"activity\":\"$1\",\"patience_s\":1}" >&3; }; )";
    return driver_check::record({"/bin/sh", "-c", functions + script, scratch_.path()}, options);
  }

  /// The script stands in for a program and its watcher, and may call `log`, which writes a process's log.
  Recording watch(const std::string& script, std::chrono::seconds time_limit = 20s) {
    const std::string functions =
        R"(cd "$0"; log() { echo "calls 2 2200 14 0 cuInit" >"$LTEMIMO_WATCH_FOLDER/$1"; }; )";
    return driver_check::watch({"/bin/sh", "-c", R"(cat "$0/sample" >&3)", scratch_.path()},
                               {{"sh", "-c", functions + script, scratch_.path(), "--token=secret"}, 3, time_limit},
                               "watcher.so");
  }

  static std::string summary(const Recording& recording) {
    const StreamReport report = judge_streams(StreamRecording{std::make_shared<Recording>(recording)});
    EXPECT_EQ(report.verdict, StreamVerdict::regression);
    return report.summary;
  }

  Scratch scratch_;
};

TEST_F(Recorder, EachSampleIsAFreshProcess) {
  const Recording recording = record("echo $$ >>pids; report");
  EXPECT_FALSE(recording.fault);
  EXPECT_THAT(recording.controls.at("one_block_us"), ::testing::ElementsAre(7, 7, 7));
  EXPECT_THAT(parse_recording(to_json(recording), "It").host.at("stretch"),
              ::testing::ElementsAre(Ge(1), Ge(1), Ge(1)));
  std::istringstream pids{scratch_.read("pids")};
  EXPECT_EQ(std::set(std::istream_iterator<int>{pids}, {}).size(), 3);
}

TEST_F(Recorder, AHangIsAVerdict) {
  EXPECT_THAT(summary(record("begin interleaved/empty/4/single/callback; exec sleep 1000")),
              ::testing::StartsWith("The GPU or its driver hung in interleaved/empty/4/single/callback."));
}

TEST_F(Recorder, ATimeLimitThatIsTooShortIsNoHang) {
  const StreamRecording recording{std::make_shared<Recording>(record("exec sleep 1000", {.time_limit = 1s}))};
  EXPECT_EQ(judge_streams(recording).verdict, StreamVerdict::inconclusive);
}

TEST_F(Recorder, TheTimeThatTheDriverCompilesForDoesNotCount) {
  std::filesystem::copy_file("/bin/sh", scratch_.path() / "libnvidia-ptxjitcompiler");
  scratch_.write("compile", R"(echo '{"activity":"loading","patience_s":25}' >&3
      (sleep 3; touch compiled) & while ! test -e compiled; do :; done; cat sample >&3)");
  const Recording recording =
      record("test -e compiled || exec ./libnvidia-ptxjitcompiler compile; report", {.processes = 3, .time_limit = 2s});
  EXPECT_FALSE(recording.fault);
  EXPECT_GE(recording.processes, 1);
  EXPECT_THAT(recording.card.at("compile_s"), ::testing::ElementsAre(Ge(1)));
}

TEST_F(Recorder, AProgramRunsOnceMoreThanItIsSampledAndAllItsProcessesCount) {
  const Recording recording = watch(R"(echo "$CUDA_INJECTION64_PATH" >>runs; log a; log b)");
  EXPECT_EQ(scratch_.read("runs"), "watcher.so\nwatcher.so\nwatcher.so\nwatcher.so\n");
  EXPECT_THAT(recording.tables.at("call_count").at("cuInit"), ::testing::ElementsAre(4, 4, 4));
  EXPECT_EQ(parse_recording(to_json(recording), "It").program, "sh");
  EXPECT_THAT(to_json(recording), ::testing::Not(::testing::HasSubstr("secret")));
}

TEST_F(Recorder, AProgramThatFailsOrHangsIsAVerdictAndOneWithoutCudaAnError) {
  EXPECT_EQ(summary(watch("log a; exit 3")), "The program failed. It ended with status 3.");
  EXPECT_THAT(summary(watch("exec sleep 1000", 1s)), ::testing::StartsWith("The program hung."));
  EXPECT_THAT([&] { watch("true"); }, throws_saying<InputError>("no CUDA call"));
}

TEST_F(Recorder, ACrashIsAVerdictAndEarlierSamplesAreKept) {
  const Recording recording = record("test -e ran && { begin 'shutting down'; kill -ABRT $$; }; touch ran; report");
  EXPECT_EQ(recording.processes, 1);
  EXPECT_THAT(summary(recording),
              ::testing::StartsWith("The probe crashed while shutting down. The process ended with signal 6"));
}

TEST_F(Recorder, WhatIsNoVerdictIsAnError) {
  EXPECT_THAT([&] { record(R"(echo '{"no_gpu":"None here."}' >&3)"); }, throws_saying<NoGpuError>("None here."));
  EXPECT_THAT([&] { record(R"(echo '{"error":"It is full."}' >&3)"); }, throws_saying<DeviceError>("It is full."));
  EXPECT_THROW(record("report", {.processes = 2}), InputError);
  EXPECT_THAT([] { std::ignore = record_streams(); }, throws_saying<Error>("serve_stream_probe"));
}

}  // namespace
}  // namespace ltemimo::testing
