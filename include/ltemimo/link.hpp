#pragma once

// One link with real bits, from the payload through the waveform and the channel to the decoder. docs/link.md has each
// key's range.

#include <filesystem>
#include <functional>
#include <ltemimo/coding.hpp>
#include <ltemimo/progress.hpp>
#include <ltemimo/proportion.hpp>
#include <string>

#pragma GCC visibility push(default)
namespace ltemimo {

enum class LinkChannel { awgn, epa, eva, etu };
enum class ChannelEstimation { real, ideal };

struct LinkSignal {
  Direction direction = Direction::downlink;
  double bandwidth_mhz = 10;
  std::optional<int> prbs{};  ///< Unset: all from `first_prb`.
  int first_prb = 0;
  int tx_antennas = 1;
  int layers = 1;  ///< Transmit diversity has 1. Two or more carry two codewords.
  int mcs = 9;
  bool use_256qam = false;
  std::optional<int> bits_per_symbol{};       ///< In place of the MCS's, like the next.
  std::optional<int> transport_block_bits{};  ///< Of each codeword.

  // The downlink alone.
  std::optional<int> transmission_mode{};  ///< 1 to 4. Unset: 1 on one antenna, and otherwise 4.
  std::optional<int> control_symbols{};    ///< Unset: 2.
  bool use_subframe_0 = false;
  bool use_subframe_5 = false;
  std::optional<int> transport_block_bits_subframe_0{};
  std::optional<double> rho_a_db{};  ///< A sending port's data over its CRS. Unset: all of them together equal it.
  std::optional<double> rho_b_db{};  ///< The same in symbols that have CRS. Unset: as `rho_a_db`.
};

struct LinkPropagation {
  LinkChannel model = LinkChannel::awgn;
  std::optional<double> doppler_hz{};        ///< Unset: 5. AWGN has neither this nor the next.
  std::optional<Correlation> correlation{};  ///< Unset: low.
};

struct LinkReceiver {
  int antennas = 1;
  ChannelEstimation estimation = ChannelEstimation::real;
  DecoderOptions decoder{};
  std::optional<int> category{};      ///< Limits the downlink's soft buffer, and the uplink's modulation.
  std::optional<int> pmi_prbs{};      ///< That share a precoder in mode 4. Unset: the carrier's.
  std::optional<int> pmi_delay_ms{};  ///< Unset: 8.
};

struct LinkHarq {
  int max_transmissions = 1;
  int round_trip_ms = 8;
  std::vector<int> redundancy_versions{0, 2, 3, 1};  ///< Taken in turn.
};

/// Each SNR has at least `min_subframes`, and stops on whichever of the other three comes first.
struct SnrSweep {
  std::vector<double> snr_db{};
  std::optional<int> min_subframes{};  ///< Unset: 400, or `max_subframes` if that is less.
  int max_subframes = 10'000;
  int block_errors = 200;              ///< Of first transmissions.
  std::optional<double> bler_width{};  ///< Of the 95% interval, from its low end to its high one.
};

struct LinkCase {
  std::string name{};
  std::int64_t seed = 1;
  LinkSignal signal{};
  LinkPropagation channel{};
  LinkReceiver receiver{};
  LinkHarq harq{};
  SnrSweep sweep{};
  std::optional<double> required_throughput_pct{};
};

/// Intervals allow for errors that come together in a fade.
struct LinkPoint {
  double snr_db = 0;
  std::int64_t subframes = 0;
  std::int64_t blocks = 0;  ///< First transmissions, like the next three.
  std::int64_t block_errors = 0;
  Proportion bler;
  Proportion ber;
  Proportion uncoded_ber;          ///< Before the decoder.
  Proportion residual_bler;        ///< After HARQ.
  Proportion throughput_fraction;  ///< Of `LinkResult::max_mbps`.
  double mean_iterations = 0;
};

struct LinkResult {
  LinkCase link_case;
  Platform platform;
  double max_mbps = 0;
  std::vector<LinkPoint> points;
  /// How far the first SNR lies above that at which the required throughput is just met, if that is within 15 dB.
  std::optional<double> margin_db;
  bool partial = false;  ///< It was stopped, and lacks some points.
};

/// For one build on one platform, a result depends on nothing here but `find_margin`.
struct LinkOptions {
  EngineOptions engine{};  ///< A GPU has the streams of the case's direction.
  bool find_margin = false;
  std::function<void(const LinkPoint&)> on_point{};
  std::function<bool(const Progress&)> on_progress{};  ///< Between batches. It counts the SNRs.
};

/// @throws InputError naming the key.
void check(const LinkCase& link_case);

/// @throws InputError, DeviceError
[[nodiscard]] LinkResult run_link(const LinkCase& link_case, const LinkOptions& options = {});

/// A TOML case, or a CSV table of demodulation requirements with a case in each row. Overrides are `KEY=VALUE`.
/// @throws InputError naming the file, line and value.
[[nodiscard]] std::vector<LinkCase> load_link_cases(const std::filesystem::path& path,
                                                    const std::vector<std::string>& overrides = {});

/// Writes link.csv and link.html, or leaves the earlier ones.
void write_link_results(const std::vector<LinkResult>& results, const std::filesystem::path& directory);

/// Where one code block fails on AWGN half of the time, and a tenth of it.
struct ErrorCurve {
  int bits_per_symbol = 0;
  int block_bits = 0;    ///< K
  double code_rate = 0;  ///< As asked for. `coded_bits` is the next whole number of symbols.
  int coded_bits = 0;
  double snr_50_db = 0;
  double snr_10_db = 0;
};

struct ErrorCurveOptions {
  EngineOptions engine{};
  int blocks = 12'000;  ///< For each curve, from 30 to 1,000,000, beside 192 that find it.
  std::vector<int> bits_per_symbol{2, 4, 6, 8};
  std::vector<int> block_bits{40, 104, 256, 512, 1024, 2048, 4096, 6144};
  std::vector<double> code_rates{0.08, 0.15, 0.25, 0.333, 0.4, 0.45, 0.5,  0.55,
                                 0.6,  0.65, 0.7,  0.75,  0.8, 0.85, 0.89, 0.93};
};

/// At the default options, the curves behind the network simulator's block errors. @throws InputError, DeviceError
[[nodiscard]] std::vector<ErrorCurve> measure_error_curves(const ErrorCurveOptions& options = {});

void write_error_curves(const std::vector<ErrorCurve>& curves, const std::filesystem::path& file);

}  // namespace ltemimo
#pragma GCC visibility pop
