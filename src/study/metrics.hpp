#pragma once

#include <ltemimo/results.hpp>
#include <map>

namespace ltemimo::study {

enum class Better { higher, lower, neither };

struct MetricKind {
  std::string name;
  std::string label;
  Better better;
};

[[nodiscard]] const std::vector<MetricKind>& metric_kinds();

/// Null if there is none of that name.
[[nodiscard]] const MetricKind* find_metric(const std::string& name);

/// What is kept of one drop of one variant.
struct RunRecord {
  std::map<std::string, double> metrics;
  std::vector<double> dl_user_mbps;  ///< Percentiles 0 to 100, like the next. Empty if it was not measured.
  std::vector<double> ul_user_mbps;
  std::string origin;  ///< See `origin_on`.
  std::vector<std::string> warnings;
};

[[nodiscard]] RunRecord record_of(const Results& results);

/// Room for a record's text, with dozens of warnings.
inline constexpr int max_record_bytes = 16 << 10;

[[nodiscard]] std::string to_json(const RunRecord& record);

/// Unset if it is damaged. @throws InputError if it is of a later format.
[[nodiscard]] std::optional<RunRecord> parse_record(const std::string& text);

}  // namespace ltemimo::study
