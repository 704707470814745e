#include "link/link_runner.hpp"

#include <algorithm>

#include "link/air_tables.hpp"
#include "link/program.hpp"

namespace ltemimo::chain {
namespace {

/// Adds the codes that a link needs, and gives the most that one of its codewords takes.
CodingLoad add_codes(const LinkFormat& format, CodeTables& codes) {
  CodingLoad most;
  for (const int tti : {0, 1}) {
    for (int codeword = 0; codeword < format.codewords(); ++codeword) {
      const int bits = format.block_bits(tti, codeword);
      codes.add_block(bits);
      most = most | load_of(codes, bits, 1, format.codeword(tti, codeword).coded_bits);
    }
  }
  return most;
}

}  // namespace

LinkRunner::LinkRunner(const LinkFormat& format, std::vector<double> snr_db, std::unique_ptr<Device> device,
                       int threads)
    : format_{&format},
      snr_db_{std::move(snr_db)},
      block_load_{add_codes(format, codes_)},
      scrambling_{block_load_.coded_bits},
      device_{std::move(device)} {
  const CodingView coding = codes_.place(*device_);
  AirView air = place_air(format, snr_db_, *device_);
  air.modem.scrambling = scrambling_.place(*device_);
  const auto layout = [coding, air, load = block_load_ * format.codewords()](int lanes, Carvers& buffers) {
    const CodingView carved = carve_coding(coding, Coding::round_trip, load * lanes, buffers);
    return Program{carved, carve_air(air, lanes, carved, buffers)};
  };

  // Enough to keep the back end busy, within 256 MiB a stream, and not many more than a point has episodes.
  Carvers one;
  std::ignore = layout(1, one);
  const int wanted =
      std::min({device_->is_gpu() ? 96 : 2 * threads, static_cast<int>((256 << 20) / one.workspace.used_bytes()),
                divide_up(format.link_case().sweep.max_subframes, 16 * device_->streams())});
  lanes_ = std::max(wanted, 1);
  device_->start([layout, lanes = lanes_](Carvers& buffers) { return layout(lanes, buffers); });
}

bool LinkRunner::launch(int stream, Lanes& lanes, int point) {
  const Program& host = device_->host(stream);
  BlockWriter writer{codes_, host.coding, format_->link_case().receiver.decoder};
  *host.air.header = {0, point};
  for (int lane = 0; lane < lanes_; ++lane) {
    if (std::optional<Episode>& episode = lanes[lane]) {
      host.air.subframes[host.air.header->subframes++] = episode->send(
          writer, scrambling_, lane * format_->codewords() * block_load_.soft_bytes, block_load_.soft_bytes);
    }
  }
  if (host.air.header->subframes == 0) return false;
  device_->launch(stream);
  return true;
}

void LinkRunner::collect(int stream, Lanes& lanes, std::map<int, EpisodeTally>& ended) {
  device_->wait(stream);
  const SubbandPmis* report = device_->host(stream).air.reports;
  const BlockResult* results = device_->host(stream).coding.results;
  for (std::optional<Episode>& episode : lanes) {
    if (!episode) continue;
    results += episode->receive(*report++, results);
    if (!episode->done()) continue;
    ended[episode->index()] = episode->tally();
    episode.reset();
  }
}

bool LinkRunner::is_enough(const PointTally& tally) const {
  const SnrSweep& sweep = format_->link_case().sweep;
  if (tally.subframes() < sweep.min_subframes.value_or(400)) return false;
  if (tally.block_errors() >= sweep.block_errors) return true;
  if (!sweep.bler_width) return false;
  const Proportion bler = tally.bler();
  return bler.high - bler.low <= *sweep.bler_width;
}

std::optional<LinkPoint> LinkRunner::measure(int point, const std::function<bool()>& keep_going) {
  const LinkCase& link_case = format_->link_case();
  PointTally tally{link_case.channel.model != LinkChannel::awgn};
  std::vector<Lanes> lanes(device_->streams(), Lanes(lanes_));
  std::vector<bool> busy(device_->streams());
  std::map<int, EpisodeTally> ended;
  int started = 0;
  int taken = 0;
  std::int64_t planned = 0;
  const auto start_episode = [&](std::optional<Episode>& lane) {
    while (!lane && planned < link_case.sweep.max_subframes) {
      planned += lane.emplace(*format_, started++).planned_subframes();
      if (!lane->done()) return;
      ended[lane->index()] = {};  // Its round trip meets only subframes that have no data.
      lane.reset();
    }
  };

  bool enough = false;
  bool stopped = false;
  do {
    for (int stream = 0; stream < device_->streams(); ++stream) {
      if (busy[stream]) collect(stream, lanes[stream], ended);
      for (; !enough && ended.contains(taken); ended.erase(taken++)) {
        tally.add(ended[taken]);
        enough = is_enough(tally);
      }
      stopped = stopped || (!enough && !keep_going());
      if (!enough && !stopped) std::ranges::for_each(lanes[stream], start_episode);
      busy[stream] = !enough && !stopped && launch(stream, lanes[stream], point);
    }
  } while (std::ranges::count(busy, true) > 0);
  return stopped ? std::nullopt : std::optional{tally.summary(snr_db_[point])};
}

}  // namespace ltemimo::chain
