#include "output/link_plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/host/text.hpp"
#include "output/round_axis.hpp"

namespace ltemimo {
namespace {

constexpr int sweep_height = 370;
constexpr int bar_height = 20;

std::string label(double x, double y, const std::string& text, const char* style = "") {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" class=\"{}\">{}</text>\n", x, y, style, markup_text(text));
}

/// One graph against SNR, 380 wide and 260 high.
class Panel {
 public:
  /// With no `decades`, it runs from 0 to 100%.
  Panel(double left, const RoundAxis& snr, int decades) : left_{left}, snr_{snr}, decades_{decades} {}

  [[nodiscard]] std::string grid() const {
    std::string svg = label(left_ + 190, 350, "SNR, dB", "middle");
    for (int i = 0; i <= snr_.steps; ++i) {
      svg += fmt::format(R"(<path class="grid" d="M{:.1f} 55V315"/>)", x(snr_.tick(i))) +
             label(x(snr_.tick(i)), 331, fmt::format("{:.5g}", snr_.tick(i)), "middle");
    }
    for (int i = 0; i <= (decades_ > 0 ? decades_ : 5); ++i) {
      const double at = y(decades_ > 0 ? std::pow(10, -i) : i / 5.0);
      svg += fmt::format(R"(<path class="grid" d="M{} {:.1f}h380"/>)", left_, at) +
             label(left_ - 6, at + 4,
                   decades_ == 0 ? fmt::format("{}%", 20 * i)
                   : i == 0      ? "1"
                                 : fmt::format("1e-{}", i),
                   "end");
    }
    return svg;
  }

  [[nodiscard]] std::string curve(std::span<const LinkPoint> points, Proportion LinkPoint::*figure,
                                  const char* style) const {
    std::string line;
    std::string marks;
    for (const LinkPoint& point : points) {
      const Proportion& p = point.*figure;
      if (decades_ > 0 && p.value == 0) continue;
      line += fmt::format("{:.1f},{:.1f} ", x(point.snr_db), y(p.value));
      marks += fmt::format(R"(<path d="M{0:.1f} {1:.1f}V{2:.1f}"/><circle cx="{0:.1f}" cy="{3:.1f}" r="2"/>)",
                           x(point.snr_db), y(p.low), y(p.high), y(p.value));
    }
    return fmt::format("<g class=\"{}\"><polyline points=\"{}\"/>{}</g>\n", style, line, marks);
  }

 private:
  [[nodiscard]] double x(double db) const { return left_ + 380 * snr_.share(db); }
  [[nodiscard]] double y(double value) const {
    return 55 + 260 * std::clamp(decades_ > 0 ? -std::log10(value) / decades_ : 1 - value, 0.0, 1.0);
  }

  double left_;
  RoundAxis snr_;
  int decades_;
};

std::string sweep_of(const LinkResult& result) {
  std::vector<LinkPoint> points = result.points;
  std::ranges::sort(points, {}, &LinkPoint::snr_db);
  double least = 0.01;
  for (const LinkPoint& point : points) {
    for (const double value : {point.bler.value, point.ber.value, point.uncoded_ber.value})
      least = value > 0 ? std::min(least, value) : least;
  }
  const RoundAxis snr{points.front().snr_db, points.back().snr_db};
  const Panel errors{60, snr, static_cast<int>(std::ceil(-std::log10(least)))};
  const Panel throughput{510, snr, 0};
  return label(60, 22, result.link_case.name, "title") + label(60, 45, "First-transmission BLER", "first") +
         label(230, 45, "BER", "second") + label(285, 45, "BER before decoding", "third") +
         label(510, 45, fmt::format("Throughput, of {:.4g} Mbit/s", result.max_mbps), "first") + errors.grid() +
         throughput.grid() + errors.curve(points, &LinkPoint::uncoded_ber, "third") +
         errors.curve(points, &LinkPoint::ber, "second") + errors.curve(points, &LinkPoint::bler, "first") +
         throughput.curve(points, &LinkPoint::throughput_fraction, "first");
}

std::string bar_of(const LinkResult& result) {
  const auto x = [](double share) { return 330 + 500 * std::min(share, 1.0); };
  const LinkPoint& point = result.points.front();
  const Proportion& p = point.throughput_fraction;
  const std::optional<double> required = result.link_case.required_throughput_pct;
  return label(250, 14, result.link_case.name, "end") + label(320, 14, fmt::format("{} dB", point.snr_db), "end") +
         fmt::format(
             R"(<rect x="330" y="3" width="{:.1f}" height="14" fill="{}"/><path stroke="#111" d="M{:.1f} 10H{:.1f}"/>)",
             x(p.value) - x(0), 100 * p.value < required.value_or(0) ? "#f0a8a0" : "#a9cbf2", x(p.low), x(p.high)) +
         (required ? fmt::format(R"(<path stroke="#b00020" stroke-width="2" d="M{:.1f} 1V19"/>)", x(*required / 100))
                   : "") +
         label(890, 14, fmt::format("{:.1f}%", 100 * p.value), "end");
}

}  // namespace

std::string link_plot(const std::vector<LinkResult>& results) {
  std::string body;
  int height = 0;
  const auto add = [&](const std::string& part, int part_height) {
    body +=
        fmt::format("<g transform=\"translate(0 {})\">\n{}</g>\n", std::exchange(height, height + part_height), part);
  };
  bool has_bars = false;
  for (const LinkResult& result : results) {
    if (result.points.size() > 1) add(sweep_of(result), sweep_height);
    if (result.points.size() != 1) continue;
    if (!std::exchange(has_bars, true))
      add(label(330, 22, "Throughput with its 95% interval, and any requirement in red", "title"), 32);
    add(bar_of(result), bar_height);
  }
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 920 {0}" width="920" height="{0}">
<style>
text {{ font: 13px system-ui, sans-serif; fill: currentColor }} .title {{ font-weight: bold }}
.middle {{ text-anchor: middle }} .end {{ text-anchor: end }} .grid {{ stroke: #e4e4e4 }}
.first {{ color: #1f6fd0 }} .second {{ color: #b85c00 }} .third {{ color: #666 }}
g[class] {{ stroke: currentColor; fill: currentColor }} polyline {{ fill: none; stroke-width: 2 }}
</style>
<rect width="100%" height="100%" fill="white"/>
{1}</svg>
)",
                     height + 10, body);
}

}  // namespace ltemimo
