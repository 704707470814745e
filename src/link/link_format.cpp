#include "link/link_format.hpp"

#include <fmt/format.h>

#include <ltemimo/errors.hpp>

#include "link/case_fields.hpp"
#include "lte/block_rules.hpp"
#include "lte/transport_block.hpp"

namespace ltemimo::chain {
namespace {

template <class... Values>
void require_key(bool holds, const std::string& key, fmt::format_string<Values...> problem, Values&&... values) {
  if (!holds) throw InputError{key + " " + fmt::format(problem, std::forward<Values>(values)...), key};
}

struct ValueCheck {
  template <class T, class RuleOrNames>
  void operator()(const std::string& key, const T& value, const RuleOrNames& rule) const {
    if constexpr (is_optional<T>) {
      if (value) (*this)(key, *value, rule);
    } else if constexpr (std::is_enum_v<T>) {
      require_key(static_cast<std::size_t>(value) < rule.size(), key, "has no such value. Use {}.", describe(rule));
    } else if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
      require_key(rule.allows(static_cast<double>(value)), key, "is {}. Use {}.", value, rule.describe());
    }
  }
};

const LinkCase& with_values_checked(const LinkCase& c) {
  visit_case(c, ValueCheck{});
  const auto check_list = [](const char* key, const auto& values, int most, const Rule& rule) {
    require_key(!values.empty() && std::ssize(values) <= most, key, "has {} values. Give 1 to {}.", values.size(),
                most);
    for (const auto value : values) ValueCheck{}(key, value, rule);
  };
  check_list("sweep.snr_db", c.sweep.snr_db, max_sweep_points, snr_rule);
  check_list("harq.redundancy_versions", c.harq.redundancy_versions, most_transmissions, redundancy_version_rule);
  require_key(c.sweep.min_subframes.value_or(0) <= c.sweep.max_subframes, "sweep.min_subframes",
              "is above sweep.max_subframes, which is {}. Raise that.", c.sweep.max_subframes);
  const bool fades = c.channel.model != LinkChannel::awgn;
  require_key(fades || !c.channel.doppler_hz, "channel.doppler_hz",
              "is set, but AWGN does not fade. Set channel.model.");
  require_key(fades || !c.channel.correlation, "channel.correlation",
              "is set, but AWGN does not fade. Set channel.model.");
  return c;
}

void check_uplink(const LinkCase& c, int prbs) {
  const LinkSignal& s = c.signal;
  require_key(legal_uplink_prbs(prbs) == prbs, "signal.prbs", "is {}, but the uplink needs 2^a 3^b 5^c. Use {}.", prbs,
              legal_uplink_prbs(prbs));
  require_key(s.layers <= 2 && s.layers == s.tx_antennas, "signal.layers",
              "is {} on {} antennas. The uplink has 1 layer on 1, or 2 on 2.", s.layers, s.tx_antennas);
  for (const auto& [key, is_set] :
       {std::pair{"signal.transmission_mode", s.transmission_mode.has_value()},
        {"signal.use_256qam", s.use_256qam},
        {"signal.control_symbols", s.control_symbols.has_value()},
        {"signal.transport_block_bits_subframe_0", s.transport_block_bits_subframe_0.has_value()},
        {"signal.rho_a_db", s.rho_a_db.has_value()},
        {"signal.rho_b_db", s.rho_b_db.has_value()}})
    require_key(!is_set, key, "belongs to the downlink. Remove it.");
}

void check_downlink(const LinkCase& c, const Carrier& carrier, int mode) {
  const LinkSignal& s = c.signal;
  if (const char* problem = mode_problem(mode, s.tx_antennas, s.layers))
    require_key(false, "signal.layers", "is {} on {} antennas in mode {}. {}", s.layers, s.tx_antennas, mode, problem);
  const int least = carrier.prbs <= 10 ? 2 : 1;  // TS 36.211 Table 6.7-1
  const int symbols = s.control_symbols.value_or(least);
  require_key(symbols >= least && symbols <= least + 2, "signal.control_symbols", "is {}. At {} MHz, use {} to {}.",
              symbols, s.bandwidth_mhz, least, least + 2);
  require_key(!s.use_256qam || s.mcs <= 27, "signal.mcs", "is {}, but 256QAM's table ends at 27.", s.mcs);
  require_key(s.use_subframe_0 || !s.transport_block_bits_subframe_0, "signal.transport_block_bits_subframe_0",
              "is set, but that subframe has no data. Set signal.use_subframe_0 = true.");
}

}  // namespace

const char* mode_problem(int mode, int ports, int layers) {
  if ((mode == 1) != (ports == 1)) return "Mode 1 has one antenna, and the others have 2 or 4.";
  if (layers > ports) return "Each layer needs an antenna.";
  return mode == 2 && layers > 1 ? "Transmit diversity counts as one layer." : nullptr;
}

LinkFormat::LinkFormat(LinkCase link_case)
    : case_{std::move(link_case)},
      carrier_{make_carrier(with_values_checked(case_).signal.bandwidth_mhz)},
      mode_{uplink() ? 0 : case_.signal.transmission_mode.value_or(case_.signal.tx_antennas == 1 ? 1 : 4)} {
  const LinkSignal& s = case_.signal;
  const int count = s.prbs.value_or(std::max(carrier_.prbs - s.first_prb, 1));
  require_key(s.first_prb + count <= carrier_.prbs, s.prbs ? "signal.prbs" : "signal.first_prb",
              "reaches PRB {}, but {} MHz ends at PRB {}. Lower it.", s.first_prb + count - 1, s.bandwidth_mhz,
              carrier_.prbs - 1);
  prbs_ = PrbSet::run(s.first_prb, count);
  uplink() ? check_uplink(case_, count) : check_downlink(case_, carrier_, mode_);
  require_key(s.layers <= case_.receiver.antennas, "receiver.antennas",
              "is {}, but each of {} layers needs one. Raise it.", case_.receiver.antennas, s.layers);
  require_key(closed_loop() || !case_.receiver.pmi_prbs, "receiver.pmi_prbs", "belongs to mode 4. Remove it.");
  require_key(closed_loop() || !case_.receiver.pmi_delay_ms, "receiver.pmi_delay_ms", "belongs to mode 4. Remove it.");
  const int coded_bits = codeword(1, 0).coded_bits * case_.harq.max_transmissions;
  require_key(s.transport_block_bits.value_or(0) < coded_bits, "signal.transport_block_bits",
              "is {}, but all its transmissions hold only {}. Lower it.", s.transport_block_bits.value_or(0),
              coded_bits);
}

const PrecoderSet& LinkFormat::precoders() const {
  const Precoding precoding = uplink()        ? Precoding::uplink
                              : closed_loop() ? Precoding::closed_loop
                                              : Precoding::open_loop;
  return codebook(precoding, case_.signal.tx_antennas).of_rank[case_.signal.layers - 1];
}

int LinkFormat::codewords() const { return codeword_count(case_.signal.layers); }

bool LinkFormat::carries_data(int tti) const {
  return uplink() || tti % 5 != 0 || (tti % 10 == 0 ? case_.signal.use_subframe_0 : case_.signal.use_subframe_5);
}

int LinkFormat::elements(int tti) const {
  if (uplink()) return prbs_.size() * pusch_elements_per_prb(false);
  return pdsch_elements(carrier_, prbs_, tti, case_.signal.tx_antennas, control_symbols());
}

std::vector<ResourceElement> LinkFormat::places(int tti) const {
  if (!uplink()) return pdsch_places(carrier_, prbs_, tti % 10, case_.signal.tx_antennas, control_symbols());
  std::vector<ResourceElement> all;
  for (int symbol = 0; symbol < symbols_per_subframe; ++symbol) {
    if (symbol == dmrs_symbols[0] || symbol == dmrs_symbols[1]) continue;
    for (int i = 0; i < prbs_.size() * subcarriers_per_prb; ++i)
      all.push_back({symbol, prbs_.first() * subcarriers_per_prb + i});
  }
  return all;
}

int LinkFormat::block_bits(int tti, int codeword) const {
  const LinkSignal& s = case_.signal;
  if (tti % 10 == 0 && s.transport_block_bits_subframe_0) return *s.transport_block_bits_subframe_0;
  const int index = BlockRules{s.direction, {}, false, s.use_256qam}.mcs[s.mcs].tbs_index;
  return s.transport_block_bits.value_or(
      transport_block_bits(index, prbs_.size(), codeword_layers(s.layers, codeword)));
}

CodewordFormat LinkFormat::codeword(int tti, int codeword, int transmission) const {
  const LinkSignal& s = case_.signal;
  const BlockRules rules{s.direction, case_.receiver.category, mode_ >= 3, s.use_256qam};
  const int bits_per_symbol = s.bits_per_symbol.value_or(rules.mcs[s.mcs].bits_per_symbol);
  const int layers = codeword_layers(s.layers, codeword);
  const std::vector<int>& versions = case_.harq.redundancy_versions;
  return {elements(tti) * layers * bits_per_symbol, bits_per_symbol, layers * precoders().branches,
          versions[transmission % versions.size()], rules.soft_bits};
}

}  // namespace ltemimo::chain
