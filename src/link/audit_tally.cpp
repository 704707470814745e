#include "link/audit_tally.hpp"

#include <algorithm>

#include "core/units.hpp"
#include "link/link_tally.hpp"
#include "phy/mutual_information.hpp"

namespace ltemimo::chain {

void AuditTally::predict(const Kind& kind, std::span<const Heard> transmissions) {
  const InformationTable& table = information_table();
  std::array<SoftBuffer, 2 * steps_each_way + 1> buffers{};
  for (const auto& [format, information] : transmissions) {
    // A codeword's SINR is here the flat one that has its information.
    const int modulation = modulation_index(format.bits_per_symbol);
    const float log2_sinr = table.log2_sinr_for(modulation, information);
    for (int step = -steps_each_way; step <= steps_each_way; ++step) {
      const auto lowered = static_cast<float>(log2_sinr - step * step_db / to_db(2));
      buffers[steps_each_way + step].combine(format, step == 0 ? information : table.at_log2(lowered).of[modulation]);
    }
  }
  Sums& sums = sums_[kind];
  for (std::size_t i = 0; i < buffers.size(); ++i) sums.expected[i] += buffers[i].error_probability();
}

void AuditTally::count(const Kind& kind, bool decoded) {
  Sums& sums = sums_[kind];
  ++sums.blocks;
  sums.failures += decoded ? 0 : 1;
}

AuditTally::Sums& AuditTally::Sums::operator+=(const Sums& other) {
  blocks += other.blocks;
  failures += other.failures;
  std::ranges::transform(expected, other.expected, expected.begin(), std::plus{});
  return *this;
}

AuditTally& AuditTally::operator+=(const AuditTally& other) {
  for (const auto& [kind, sums] : other.sums_) sums_[kind] += sums;
  return *this;
}

AuditRow AuditTally::Sums::row(AuditRow heading) const {
  AuditRow& row = heading;
  const auto all = static_cast<double>(blocks);
  const auto failed = static_cast<double>(failures);
  row.blocks = blocks;
  row.failures = failures;
  row.predicted_bler = expected[steps_each_way] / all;
  row.decoded_bler = wilson_interval(failed / all, all);
  const auto* above = std::ranges::find_if(expected, [&](double value) { return value >= failed; });
  if (failures > 0 && failures < blocks && above != expected.begin() && above != expected.end()) {
    const auto steps = static_cast<double>(above - expected.begin() - steps_each_way);
    row.offset_db = step_db * (steps - (*above - failed) / (*above - above[-1]));
  }
  return row;
}

std::vector<AuditRow> AuditTally::rows() const {
  std::map<int, Sums> by_transmission;
  std::map<int, Sums> by_rank;
  for (const auto& [kind, sums] : sums_) {
    by_transmission[kind.transmission] += sums;
    if (kind.transmission == 1) by_rank[kind.rank] += sums;
  }
  std::vector<AuditRow> rows;
  rows.reserve(by_transmission.size() + by_rank.size() + sums_.size());
  for (const auto& [transmission, sums] : by_transmission) rows.push_back(sums.row({transmission}));
  for (const auto& [rank, sums] : by_rank) rows.push_back(sums.row({1, rank}));
  for (const auto& [kind, sums] : sums_) {
    if (kind.transmission == 1) rows.push_back(sums.row({1, kind.rank, kind.mcs}));
  }
  return rows;
}

}  // namespace ltemimo::chain
