#pragma once

// The driver check, for a GoogleTest program:
//
//     TEST(Gpu, DriverIsHealthy) { ltemimo::expect_healthy_streams(); }
//     TEST(Gpu, DriverIsNoSlower) { ltemimo::expect_healthy_streams({.baseline = "h100.json"}); }

#include <gtest/gtest.h>

#include <cstdlib>
#include <ltemimo/detector.hpp>

namespace ltemimo {

struct StreamTestOptions {
  std::filesystem::path baseline{};  ///< Empty: judge by what must hold on any healthy driver.
  std::filesystem::path case_directory = "results/stream-case";  ///< For the vendor's case, on a regression.
  StreamRecordOptions record{};
  StreamThresholds thresholds{};
};

namespace driver_check {

/// A test program seldom has a `main` of its own, so a process that is started for a sample takes it before `main`.
inline const bool serves_probes = [] {
  if (const std::optional<int> status = serve_stream_probe()) std::_Exit(*status);
  return true;
}();

}  // namespace driver_check

/// Fails the calling test unless the verdict is a pass, and skips it if there is no GPU. If the variable
/// LTEMIMO_REQUIRE_GPU is 1, that fails it too.
/// @throws InputError if the baseline cannot be used, with or without a GPU.
inline void expect_healthy_streams(const StreamTestOptions& options = {}) {
  const auto baseline =
      options.baseline.empty() ? std::nullopt : std::optional{StreamRecording::load(options.baseline)};
  try {
    const StreamRecording recording = record_streams(options.record);
    const StreamReport report =
        baseline ? compare_streams(*baseline, recording, options.thresholds) : judge_streams(recording);
    if (report.verdict != StreamVerdict::pass) ADD_FAILURE() << to_text(report);
    if (report.verdict == StreamVerdict::regression) write_vendor_case(report, options.case_directory);
  } catch (const NoGpuError& error) {
    EXPECT_STRNE(std::getenv("LTEMIMO_REQUIRE_GPU"), "1") << error.what();
    GTEST_SKIP() << error.what();
  }
}

}  // namespace ltemimo
