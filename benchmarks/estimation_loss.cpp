// The SNR that the bit-true link's estimator costs, and the `channel_estimation_pilots` that costs the network's
// receivers as much. The count is fitted on EVA at walking speed, and then tried on the other channels.
// Usage: estimation_loss

#include <fmt/format.h>

#include <cmath>
#include <ltemimo/link.hpp>

namespace {

using namespace ltemimo;

struct Loss {
  LinkCase link;
  double ideal_snr_db;
  double real_snr_db;

  [[nodiscard]] double measured_db() const { return real_snr_db - ideal_snr_db; }
  /// The network's law, n s / (1 + (n + L) s), where s is the SNR of one of L layers at one antenna.
  [[nodiscard]] double modelled_db(int pilots) const {
    const int layers = link.signal.layers;
    const double snr = std::pow(10, real_snr_db / 10) / layers;
    return -10 * std::log10(pilots * snr / (1 + (pilots + layers) * snr));
  }
};

/// Where 30% of the blocks fail. Every SNR meets the same fading and noise.
double threshold_snr_db(LinkCase link, ChannelEstimation estimation) {
  link.receiver.estimation = estimation;
  link.sweep.min_subframes = link.sweep.max_subframes = 400;
  double low_db = -10;
  double high_db = 22;
  while (high_db - low_db > 0.1) {
    link.sweep.snr_db = {(low_db + high_db) / 2};
    (run_link(link).points.front().bler.value > 0.3 ? low_db : high_db) = link.sweep.snr_db.front();
  }
  return (low_db + high_db) / 2;
}

/// Grants of 6 PRBs on a carrier of 5 MHz, and two receive antennas.
std::vector<Loss> measure(Direction direction, LinkChannel channel, double doppler_hz) {
  std::vector<Loss> losses;
  for (const auto& [mcs, layers] : {std::pair{1, 1}, {6, 1}, {12, 1}, {20, 1}, {12, 2}}) {
    const LinkCase link{.signal = {.direction = direction,
                                   .bandwidth_mhz = 5,
                                   .prbs = 6,
                                   .first_prb = 2,
                                   .tx_antennas = layers,
                                   .layers = layers,
                                   .mcs = mcs},
                        .channel = {.model = channel, .doppler_hz = doppler_hz},
                        .receiver = {.antennas = 2}};
    losses.push_back(
        {link, threshold_snr_db(link, ChannelEstimation::ideal), threshold_snr_db(link, ChannelEstimation::real)});
  }
  return losses;
}

double rms_error_db(const std::vector<Loss>& losses, int pilots) {
  double sum = 0;
  for (const Loss& loss : losses) sum += std::pow(loss.modelled_db(pilots) - loss.measured_db(), 2);
  return std::sqrt(sum / static_cast<double>(losses.size()));
}

void print(const char* name, const std::vector<Loss>& losses, int pilots) {
  fmt::print("  {}: an error of {:.2f} dB RMS\n", name, rms_error_db(losses, pilots));
  for (const Loss& loss : losses) {
    fmt::print("    MCS {:2} on {} layers at {:5.1f} dB loses {:.2f} dB, and the model {:.2f}\n", loss.link.signal.mcs,
               loss.link.signal.layers, loss.real_snr_db, loss.measured_db(), loss.modelled_db(pilots));
  }
  std::fflush(stdout);
}

}  // namespace

int main() {
  for (const Direction direction : {Direction::downlink, Direction::uplink}) {
    const std::vector<Loss> fitted = measure(direction, LinkChannel::eva, 5);
    int pilots = 1;
    while (pilots < 1000 && rms_error_db(fitted, pilots + 1) < rms_error_db(fitted, pilots)) ++pilots;
    fmt::print("{}: {} pilots\n", direction == Direction::downlink ? "Downlink" : "Uplink", pilots);
    print("EVA at 5 Hz, fitted", fitted, pilots);
    print("EPA at 5 Hz", measure(direction, LinkChannel::epa, 5), pilots);
    print("ETU at 70 Hz", measure(direction, LinkChannel::etu, 70), pilots);
  }
}
