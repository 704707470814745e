#pragma once

#include <filesystem>
#include <ltemimo/coverage.hpp>
#include <ltemimo/files.hpp>
#include <ltemimo/link.hpp>
#include <ltemimo/tuning.hpp>
#include <string>
#include <vector>

namespace ltemimo::cli {

namespace exit_status {
inline constexpr int success = 0;
inline constexpr int regression = 1;  ///< Or a failed check.
inline constexpr int bad_input = 2;
inline constexpr int undecided = 3;  ///< Inconclusive, or not comparable.
inline constexpr int failure = 4;
inline constexpr int needs_gpu = 77;
inline constexpr int signalled = 128;  ///< Plus the signal's number, as in a shell.
}  // namespace exit_status

struct Arguments {
  std::filesystem::path scenario;  ///< Or a link case, or a study.
  std::vector<std::string> overrides;
  EngineOptions engine;
  std::filesystem::path out;  ///< Empty: results/ and the scenario's file name.
  std::filesystem::path timeline;
  double pace = 0;
  double audit_fraction = 0;
  std::vector<std::filesystem::path> calibrations;  ///< Empty: the shipped ones.
  bool channel_only = false;
  std::optional<int> subframes;  ///< Of a link, like the next two.
  std::optional<std::int64_t> seed;
  bool find_margins = false;
  int curve_blocks = ErrorCurveOptions{}.blocks;
  CoverageOptions coverage;
  std::filesystem::path load;     ///< The results whose load a map has.
  std::optional<int> map_pixels;  ///< Of a report.
  int drop = 0;                   ///< To map or explain.
  int user = 0;
  int side_by_side = 0;
  int rank_timeout_s = 60;
  TableFile points;  ///< To predict at, or to tune to.
  TuningOptions tuning;
};

// Each gives the exit status.
int run_command(const Arguments& arguments);
int check_command(const Arguments& arguments);
int calibrate_command(const Arguments& arguments);
int coverage_command(const Arguments& arguments);
int explain_command(const Arguments& arguments);
int predict_command(const Arguments& arguments);
int tune_command(const Arguments& arguments);
int sweep_command(const Arguments& arguments);
int link_command(const Arguments& arguments);
int curves_command(const Arguments& arguments);

}  // namespace ltemimo::cli
