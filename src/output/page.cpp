#include "output/page.hpp"

#include <fmt/format.h>

#include <cmath>
#include <ltemimo/files.hpp>

#include "core/host/text.hpp"

namespace ltemimo {
namespace {

constexpr std::string_view leaflet_style =
#include "leaflet_style.inc"
    ;
constexpr std::string_view leaflet_script =
#include "leaflet_script.inc"
    ;
constexpr std::string_view chart_js_script =
#include "chart_js_script.inc"
    ;
constexpr std::string_view page_style =
#include "page_style.inc"
    ;
constexpr std::string_view elements_script =
#include "elements_script.inc"
    ;
constexpr std::string_view charts_script =
#include "charts_script.inc"
    ;
constexpr std::string_view map_script =
#include "map_script.inc"
    ;

}  // namespace

std::string make_page(const std::string& title, const PageData& data, std::string_view script) {
  // With no "<" in it, no text can end the element.
  std::string json;
  for (const char c : data.dump(-1, ' ', false, PageData::error_handler_t::replace))
    c == '<' ? json += "\\u003c" : json += c;
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="connect-src 'none'; object-src 'none'; base-uri 'none'">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{leaflet_style}{style}</style>
<h1>{title}</h1>
<noscript>This page draws itself with JavaScript. The same figures are in the files beside it.</noscript>
<main></main>
<script type="application/json" id="data">{data}</script>
<script>/* Leaflet, (c) Vladimir Agafonkin and CloudMade, under the BSD 2-Clause licence. */
{leaflet}
</script>
<script>/* Chart.js, (c) Chart.js Contributors, under the MIT licence. */
{chart_js}
</script>
<script>
'use strict';
const data = JSON.parse(document.getElementById('data').textContent);
const ramp = {ramp};
{elements}{charts}{map}{script}</script>
</html>
)",
                     fmt::arg("title", markup_text(title)), fmt::arg("style", page_style), fmt::arg("data", json),
                     fmt::arg("ramp", PageData(colour_ramp).dump()), fmt::arg("charts", charts_script),
                     fmt::arg("map", map_script), fmt::arg("script", script), fmt::arg("leaflet_style", leaflet_style),
                     fmt::arg("leaflet", leaflet_script), fmt::arg("chart_js", chart_js_script),
                     fmt::arg("elements", elements_script));
}

std::string scenario_for_page(const Scenario& scenario) {
  constexpr std::size_t longest = 200'000;
  const std::string text = to_toml(resolve(scenario));
  return text.size() <= longest ? text
                                : text.substr(0, text.rfind('\n', longest)) + "\n# The rest is too long to show.\n";
}

double shortened(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(value * scale) / scale;
}

PageData cell_for_page(const Cell& cell) {
  return {{"name", cell.name},
          {"x", shortened(cell.x_m, 1)},
          {"y", shortened(cell.y_m, 1)},
          {"azimuth", cell.azimuth_deg ? PageData(*cell.azimuth_deg) : PageData()},
          {"small", cell.small}};
}

}  // namespace ltemimo
