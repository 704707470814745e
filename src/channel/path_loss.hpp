#pragma once

// The laws of path loss, in dB. Each takes a path that is already held within its model's range.

namespace ltemimo::path_loss {

struct Path {
  bool los;
  double d2_m;  ///< Horizontal.
  double d3_m;
  double site_m;
  double user_m;
  double environment_m;  ///< hE
  double ghz;
};

/// 2 pi hBS hUT / lambda, beyond which the rural laws steepen.
[[nodiscard]] double rural_breakpoint_m(double site_m, double user_m, double ghz);

// TR 38.901 Table 7.4.1-1
[[nodiscard]] double uma(const Path& path);
[[nodiscard]] double umi(const Path& path);
[[nodiscard]] double rma(const Path& path);
[[nodiscard]] double inh(const Path& path);

[[nodiscard]] double tr36873_uma(const Path& path);
[[nodiscard]] double tr36873_umi(const Path& path);

[[nodiscard]] double m2135_inh(const Path& path);
[[nodiscard]] double m2135_umi(const Path& path);
[[nodiscard]] double m2135_uma(const Path& path);
[[nodiscard]] double m2135_rma(const Path& path);

/// Cases 1 and 3 of TR 25.814 and TR 36.814.
[[nodiscard]] double macro_case(const Path& path);

[[nodiscard]] double hata_urban(const Path& path);
[[nodiscard]] double hata_large_city(const Path& path);
[[nodiscard]] double hata_suburban(const Path& path);
[[nodiscard]] double hata_open(const Path& path);
[[nodiscard]] double cost231(const Path& path);
[[nodiscard]] double cost231_metropolitan(const Path& path);

}  // namespace ltemimo::path_loss
