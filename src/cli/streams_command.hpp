#pragma once

#include <ltemimo/detector.hpp>

namespace ltemimo::cli {

/// An empty path is one that was not given.
struct StreamsArguments {
  std::vector<std::filesystem::path> baselines;   ///< They are pooled.
  std::vector<std::filesystem::path> recordings;  ///< To compare.
  std::filesystem::path out;
  std::filesystem::path series_directory;
  std::filesystem::path junit;
  std::filesystem::path case_directory = "results/stream-case";
  std::vector<std::string> program;  ///< To watch, with its arguments.
  std::optional<int> processes;
  std::optional<int> time_limit_s;
  StreamThresholds thresholds;
};

// Each gives the exit status.
int record_streams_command(const StreamsArguments& arguments);
int compare_streams_command(const StreamsArguments& arguments);
int check_streams_command(const StreamsArguments& arguments);

}  // namespace ltemimo::cli
