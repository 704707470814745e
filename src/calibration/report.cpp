// A calibration's verdicts, as text, as CSV and as a page of curves.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ltemimo/calibration.hpp>

#include "calibration/metrics.hpp"
#include "core/format_versions.hpp"
#include "core/host/text.hpp"
#include "input/tables/csv.hpp"
#include "output/output_directory.hpp"
#include "output/page.hpp"

namespace ltemimo {
namespace {

using calibration::percentile_of;

std::string middle(const std::vector<double>& values) {
  return values.empty() ? "" : fmt::format("{:.4g}", values[values.size() / 2]);
}

std::string_view provenance_of(const CalibrationRow& row) {
  return row.reference.empty() ? "" : calibration::provenance_names[static_cast<int>(row.provenance)];
}

bool is_known_miss(const CalibrationRow& row) { return row.missed() && !row.failed(); }

const char* verdict_of(const CalibrationRow& row) {
  if (row.missed()) return row.failed() ? "MISS" : "known miss";
  if (row.reference.empty()) return "no reference";
  return row.tolerance ? "pass" : "not judged";
}

const char* style_of(const CalibrationRow& row) { return row.failed() ? "miss" : row.missed() ? "known" : ""; }

constexpr std::array<std::string_view, 9> headings{"Scenario", "Variant",   "Metric",  "Ours",        "Reference",
                                                   "Error",    "Tolerance", "Verdict", "Reference is"};

/// A curve shows its median.
std::array<std::string, headings.size()> columns_of(const CalibrationRow& row) {
  const char* unit = row.relative ? "%" : "";
  return {row.scenario,
          row.variant,
          row.metric,
          middle(row.ours) + (row.margin ? fmt::format(" +-{:.2g}", *row.margin) : ""),
          middle(row.reference),
          row.error() ? fmt::format("{:+.{}f}{}", *row.error(), row.relative ? 1 : 2, unit) : "",
          row.tolerance ? fmt::format("{}{}", *row.tolerance, unit) : "",
          verdict_of(row),
          std::string{provenance_of(row)}};
}

template <class Columns>
std::string line_of(const Columns& c) {
  std::string line = fmt::format("{:<24} {:<12} {:<16} {:>17} {:>9} {:>7} {:>9}  {:<12} {}", c[0], c[1], c[2], c[3],
                                 c[4], c[5], c[6], c[7], c[8]);
  return line.erase(line.find_last_not_of(' ') + 1) + "\n";
}

std::string calibration_csv(const std::vector<CalibrationRow>& rows) {
  std::string text =
      "format_version,scenario,variant,metric,percentile,ours,margin,reference,provenance,source,verdict,cause\n";
  for (const CalibrationRow& row : rows) {
    for (int i = 0; i < std::ssize(row.ours); ++i) {
      text += fmt::format("{},{},{},{},{},{:.6g},{},{},{},{},{},{}\n", format_versions::calibration,
                          csv_text(row.scenario), csv_text(row.variant), csv_text(row.metric),
                          row.ours.size() > 1 ? fmt::to_string(percentile_of(i)) : "", row.ours[i],
                          row.margin ? fmt::format("{:.3g}", *row.margin) : "",
                          i < std::ssize(row.reference) ? fmt::to_string(row.reference[i]) : "", provenance_of(row),
                          row.reference.empty() ? "" : csv_text(row.source), lower_case(verdict_of(row)),
                          is_known_miss(row) ? csv_text(row.known_miss) : "");
    }
  }
  return text;
}

constexpr std::string_view calibration_script =
#include "calibration_script.inc"
    ;

PageData row_for_page(const CalibrationRow& row) {
  const auto all = columns_of(row);
  std::vector<std::string> columns{all.begin() + 1, all.end()};
  columns.push_back(fmt::format("{} {}{}", row.reference.empty() ? "" : row.source, row.note,
                                is_known_miss(row) ? " Cause: " + row.known_miss : ""));
  return {{"variant", row.variant},     {"metric", row.metric},
          {"verdict", verdict_of(row)}, {"provenance", provenance_of(row)},
          {"style", style_of(row)},     {"columns", columns},
          {"ours", row.ours},           {"reference", row.reference}};
}

PageData file_for_page(std::span<const CalibrationRow> rows) {
  const CalibrationRow& worst = *std::ranges::max_element(rows, {}, [](const auto& row) {
    return std::pair{row.failed(), row.missed()};
  });
  PageData shown = PageData::array();
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  const auto add_new = [](const std::vector<std::string>& texts, std::vector<std::string>& to) {
    for (const std::string& text : texts) {
      if (std::ranges::count(to, text) == 0) to.push_back(text);
    }
  };
  for (const CalibrationRow& row : rows) {
    shown.push_back(row_for_page(row));
    add_new(row.warnings, warnings);
    add_new(row.notes, notes);
  }
  return {{"name", worst.scenario},   {"tally", calibration_tally(rows)},
          {"style", style_of(worst)}, {"rows", shown},
          {"warnings", warnings},     {"notes", notes}};
}

std::string calibration_html(const std::vector<CalibrationRow>& rows) {
  std::vector<std::string_view> titles{headings.begin() + 1, headings.end()};
  titles.emplace_back("Source");
  PageData files = PageData::array();
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end = std::find_if(first, rows.end(), [&](const auto& row) { return row.scenario != first->scenario; });
    files.push_back(file_for_page({first, end}));
    first = end;
  }
  return make_page("Calibration",
                   {{"about", fmt::format("ltemimo {}. {}", version(), calibration_tally(rows))},
                    {"headings", titles},
                    {"files", files}},
                   calibration_script);
}

}  // namespace

std::optional<double> CalibrationRow::error() const {
  if (reference.empty() || reference.size() != ours.size()) return std::nullopt;
  const std::size_t median = ours.size() / 2;
  if (relative) return 100 * (ours[median] - reference[median]) / std::abs(reference[median]);
  double largest = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    if (!(std::abs(ours[i] - reference[i]) <= std::abs(largest))) largest = ours[i] - reference[i];
    if (std::isnan(largest)) break;
  }
  return largest;
}

bool CalibrationRow::missed() const { return tolerance && !(std::abs(error().value_or(NAN)) <= *tolerance); }

bool CalibrationRow::failed() const {
  const double value = error().value_or(NAN);
  const auto [lowest, highest] = known_error.value_or(std::array{-HUGE_VAL, HUGE_VAL});
  return missed() && (known_miss.empty() || !std::isfinite(value) || value < lowest || value > highest);
}

std::string calibration_heading() { return line_of(headings); }

std::string to_text(const CalibrationRow& row) {
  return line_of(columns_of(row)) + (is_known_miss(row) ? fmt::format("  Cause: {}\n", row.known_miss) : "");
}

std::string calibration_tally(std::span<const CalibrationRow> rows) {
  const auto judged = std::ranges::count_if(rows, [](const CalibrationRow& row) { return row.tolerance.has_value(); });
  const auto known = std::ranges::count_if(rows, is_known_miss);
  const auto failed = std::ranges::count_if(rows, &CalibrationRow::failed);
  return fmt::format("Passes: {}; known misses: {}; other misses: {}; rows not judged: {}.", judged - known - failed,
                     known, failed, std::ssize(rows) - judged);
}

void write_calibration(const std::vector<CalibrationRow>& rows, const std::filesystem::path& directory) {
  const NamedText files[]{{"calibration.html", calibration_html(rows)}, {"calibration.csv", calibration_csv(rows)}};
  write_outputs(directory, files);
}

}  // namespace ltemimo
