#include "output/page.hpp"

#include <fmt/format.h>

#include <cmath>
#include <ltemimo/files.hpp>

#include "core/host/text.hpp"

namespace ltemimo {
namespace {

constexpr std::string_view page_style =
#include "page_style.inc"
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
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
<noscript>This page draws itself with JavaScript. The same figures are in the files beside it.</noscript>
<main></main>
<script type="application/json" id="data">{2}</script>
<script>
'use strict';
const data = JSON.parse(document.getElementById('data').textContent);
const ramp = {3};
{4}{5}{6}</script>
</html>
)",
                     markup_text(title), page_style, json, PageData(colour_ramp).dump(), charts_script, map_script,
                     script);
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
