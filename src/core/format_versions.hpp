#pragma once

// The version of each file that ltemimo stores. Whoever raises one keeps the earlier ones readable.

namespace ltemimo::format_versions {

inline constexpr int scenario = 2;
inline constexpr int results = 2;  ///< summary.json, for the files beside it too.
inline constexpr int coverage = 1;
inline constexpr int study = 1;
inline constexpr int kept_run = 1;  ///< Of an unfinished study.
inline constexpr int sweep = 1;
inline constexpr int calibration = 1;
inline constexpr int link_case = 1;
inline constexpr int link_results = 1;
inline constexpr int error_curves = 1;
inline constexpr int stream_recording = 2;
inline constexpr int tuning = 1;
inline constexpr int saved_simulation = 1;

}  // namespace ltemimo::format_versions
