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
#include "output/round_axis.hpp"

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

const char* class_of(const CalibrationRow& row) {
  return row.failed() ? R"( class="miss")" : row.missed() ? R"( class="known")" : "";
}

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

/// Both distribution functions, over a grid of round numbers.
std::string plot_of(const CalibrationRow& row) {
  std::vector<double> all = row.ours;
  all.insert(all.end(), row.reference.begin(), row.reference.end());
  const auto [least, most] = std::ranges::minmax(all);
  const RoundAxis axis{least, most};
  const auto x = [&](double value) { return 36 + 260 * axis.share(value); };
  const auto y = [](int percent) { return 168 - 1.6 * percent; };

  std::string svg = R"(<svg viewBox="0 0 316 188" role="img">)";
  for (int i = 0; i <= axis.steps; ++i) {
    svg += fmt::format(R"(<path d="M{0:.1f} 8V168"/><text x="{0:.1f}" y="182">{1:.5g}</text>)", x(axis.tick(i)),
                       axis.tick(i));
  }
  for (int percent = 0; percent <= 100; percent += 25)
    svg += fmt::format(R"(<path d="M36 {0}H296"/><text x="17" y="{0}" dy="3">{1}%</text>)", y(percent), percent);
  for (const auto& [name, values] : {std::pair{"ours", &row.ours}, {"reference", &row.reference}}) {
    svg += fmt::format(R"(<polyline class="{}" points=")", name);
    for (int i = 0; i < std::ssize(*values); ++i)
      svg += fmt::format("{:.1f},{} ", x((*values)[i]), y(percentile_of(i)));
    svg += "\"/>";
  }
  return svg + "</svg>";
}

/// Each once.
std::string remarks_of(std::span<const CalibrationRow> rows) {
  std::string text;
  const auto add = [&](const char* start, const std::vector<std::string>& remarks) {
    for (const std::string& remark : remarks) {
      if (const std::string line = start + markup_text(remark); text.find(line) == std::string::npos) text += line;
    }
  };
  for (const CalibrationRow& row : rows) add("\n<p class=\"known\">", row.warnings);
  for (const CalibrationRow& row : rows) add("\n<p>", row.notes);
  return text;
}

std::string section_of(std::span<const CalibrationRow> rows, const std::string& anchor) {
  std::string table;
  std::string plots;
  for (std::size_t i = 1; i < headings.size(); ++i) table += fmt::format("<th>{}", headings[i]);
  table += "<th>Source";
  for (const CalibrationRow& row : rows) {
    const auto columns = columns_of(row);
    table += fmt::format("\n<tr{}>", class_of(row));
    for (std::size_t i = 1; i < columns.size(); ++i) table += "<td>" + markup_text(columns[i]);
    table +=
        fmt::format("<td>{} <i>{}</i>", row.reference.empty() ? "" : markup_text(row.source), markup_text(row.note));
    if (is_known_miss(row)) table += "<br>Cause: " + markup_text(row.known_miss);
    if (row.ours.size() < 2) continue;
    plots += fmt::format("\n<figure><figcaption{}>{} <b>{}</b>: {}{}</figcaption>{}</figure>", class_of(row),
                         markup_text(row.variant), markup_text(row.metric), verdict_of(row),
                         row.reference.empty() ? "" : fmt::format(" ({})", provenance_of(row)), plot_of(row));
  }
  return fmt::format("\n<h2 id=\"{}\">{}</h2>\n<div><table><tr>{}</table></div>{}", anchor,
                     markup_text(rows.front().scenario), table, plots);
}

std::string calibration_html(const std::vector<CalibrationRow>& rows) {
  std::string page = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Calibration</title>
<style>
body { font: 14px/1.4 system-ui, sans-serif; max-width: 1340px; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; width: 100%; margin-bottom: 1em }
th, td { border-bottom: 1px solid #ddd; padding: 2px 10px 2px 0; text-align: left; vertical-align: top }
th, td:not(:last-child) { white-space: nowrap } th { min-width: 5.5em } th:nth-child(2) { min-width: 9em }
th:last-child { width: 100%; min-width: 22em } div { overflow-x: auto }
ul { list-style: none; padding: 0 } li a { display: inline-block; min-width: 15em }
.miss { color: #b00020; font-weight: bold } .known { color: #9a5200 }
figure { display: inline-block; width: 330px; margin: 0 0 1em; font-size: 12px }
svg path { stroke: #e4e4e4 } svg text { font-size: 10px; text-anchor: middle; fill: #555 }
polyline { fill: none; stroke-width: 2 } .ours { stroke: #1f6fd0 } .reference { stroke: #111; stroke-dasharray: 4 3 }
</style>
<h1>Calibration</h1>
)";
  page += fmt::format(
      "<p>ltemimo {}. {} Ours is the blue curve, and the reference the dashed "
      "one. Tables give a curve's median. An error in percent is that of the median or the single figure; any other is "
      "the largest over percentiles 5 to 95.\n<p><b>Published</b> references are other organisations' results. "
      "<b>Computed</b> ones come from other code for the same formulas. <b>Recalled</b> ones are from memory of a "
      "report, have not been checked against it, and show no conformance.",
      version(), calibration_tally(rows));
  std::string contents;
  std::string sections;
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end = std::find_if(first, rows.end(), [&](const auto& row) { return row.scenario != first->scenario; });
    const std::span<const CalibrationRow> part{first, end};
    const std::string anchor = fmt::format("row{}", first - rows.begin());
    const auto& worst = *std::ranges::max_element(part, {}, [](const auto& row) {
      return std::pair{row.failed(), row.missed()};
    });
    contents += fmt::format("\n<li{}><a href=\"#{}\">{}</a> {}", class_of(worst), anchor, markup_text(first->scenario),
                            calibration_tally(part));
    sections += section_of(part, anchor) + remarks_of(part);
    first = end;
  }
  return fmt::format("{}\n<ul>{}</ul>{}\n</html>\n", page, contents, sections);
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
