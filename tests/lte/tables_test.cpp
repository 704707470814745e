#include "lte/carrier.hpp"
#include "lte/codebook.hpp"
#include "lte/mcs.hpp"
#include "lte/transport_block.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

TEST(TransportBlock, HasTheSizesThatOthersMistyped) {
  EXPECT_EQ(transport_block_bits(26, 50, 1), 36696);
  EXPECT_EQ(transport_block_bits(26, 100, 1), 75376);
  EXPECT_EQ(transport_block_bits(29, 12, 1), 8760);
  EXPECT_EQ(transport_block_bits(6, 1, 1), 328);
  EXPECT_EQ(transport_block_bits(26, 0, 1), 0);
  EXPECT_EQ(transport_block_bits(26, 50, 2), 75376);
  EXPECT_EQ(transport_block_bits(26, 100, 2), 149776);
}

TEST(TransportBlock, EverySizeMatchesTheStandard) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  std::map<int, int> on_two_layers;
  for (const Row& row : reference_table("lte/tables/tbs_1to2_layers.csv"))
    on_two_layers[row.whole("tbs_l1")] = row.whole("tbs_l2");
  for (const Row& row : reference_table("lte/tables/tbs.csv")) {
    const int index = row.whole("i_tbs");
    const auto listed = [&](int prbs) { return row.whole("prb" + std::to_string(prbs)); };
    for (int prbs = 1; prbs <= 110; ++prbs) {
      ASSERT_EQ(transport_block_bits(index, prbs, 1), listed(prbs));
      if (index > 26) continue;
      ASSERT_EQ(transport_block_bits(index, prbs, 2), prbs <= 55 ? listed(2 * prbs) : on_two_layers.at(listed(prbs)));
    }
  }
  for (const Row& row : reference_table("lte/vectors/segmentation.csv")) {
    const Segmentation code = segment(row.whole("tbs"));
    EXPECT_EQ(code.blocks, row.whole("c"));
    EXPECT_EQ(code.total_bits,
              row.whole("k_plus") * row.whole("c_plus") + row.whole("k_minus") * row.whole("c_minus") - row.whole("f"));
  }
}

TEST(Mcs, TablesMatchTheStandard) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  for (const Direction direction : directions) {
    const auto rows =
        reference_table(direction == Direction::downlink ? "lte/tables/mcs_dl_64qam.csv" : "lte/tables/mcs_ul.csv");
    for (int mcs = 0; mcs < mcs_count; ++mcs) {
      EXPECT_EQ(mcs_table[direction][mcs].bits_per_symbol, rows[mcs].whole("qm"));
      EXPECT_EQ(mcs_table[direction][mcs].tbs_index, rows[mcs].whole("i_tbs"));
    }
  }
  for (const Row& row : reference_table("lte/tables/cqi_64qam.csv"))
    EXPECT_NEAR(cqi_table.at(row.whole("cqi")).efficiency(), row.real("efficiency"), 1e-4);
}

TEST(Carrier, ResourceElementsMatchTheVectors) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  std::map<int, Carrier> carriers;
  for (const Row& row : reference_table("lte/tables/bandwidth.csv"))
    carriers[row.whole("n_prb")] = make_carrier(row.real("bandwidth_mhz"));
  for (const Row& row : reference_table("lte/tables/rbg_subband.csv")) {
    for (const auto& [prbs, carrier] : carriers) {
      if (prbs < row.whole("n_prb_min") || prbs > row.whole("n_prb_max")) continue;
      EXPECT_EQ(carrier.rbg_prbs, row.whole("rbg_size"));
      EXPECT_EQ(carrier.subband_prbs, prbs == 6 ? 6 : row.whole("subband_k_higher_layer"));
    }
  }
  for (const Row& row : reference_table("lte/vectors/pdsch_re_count.csv")) {
    const Carrier& carrier = carriers.at(row.whole("n_prb"));
    const auto count = [&](Tti tti) {
      return pdsch_elements(carrier, carrier.all(), tti, row.whole("crs_ports"), row.whole("control_symbols"));
    };
    EXPECT_EQ(count(11), row.whole("re_normal_subframe"));
    EXPECT_EQ(count(20), row.whole("re_subframe0"));
    EXPECT_EQ(count(35), row.whole("re_subframe5"));
  }
}

TEST(Carrier, SynchronisationSignalsCutPrbsInHalfWhenTheirCountIsOdd) {
  // Of 25 PRBs, the central 72 subcarriers are 114 to 185, and they lose two symbols.
  const std::map<int, int> lost{{8, 0}, {9, 12}, {10, 24}, {14, 24}, {15, 12}, {16, 0}};
  for (const auto& [prb, elements] : lost)
    EXPECT_EQ(pdsch_elements(make_carrier(5), PrbSet::run(prb, 1), 5, 1, 1), 150 - elements);
}

TEST(Uplink, LegalSizesHaveNoPrimeFactorAboveFive) {
  const std::map<int, int> largest{{-1, 0},  {0, 0},   {1, 1},   {7, 6},   {11, 10},
                                   {14, 12}, {46, 45}, {49, 48}, {50, 50}, {99, 96}};
  for (const auto& [prbs, legal] : largest) EXPECT_EQ(legal_uplink_prbs(prbs), legal);
}

TEST(Codebook, MatchesTheStandard) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  for (const int ports : {2, 4}) {
    const Codebook& codebook = downlink_codebooks()[ports / 2];
    for (const Row& row : reference_table("lte/tables/codebook_dl_" + std::to_string(ports) + "port.csv")) {
      const int rank = row.whole("rank");
      if (row.whole("index") < codebook.first_pmi[rank - 1]) continue;
      const Complex<float> entry =
          codebook.precoders[rank - 1][row.whole("index")].at[row.whole("row")][row.whole("col")];
      EXPECT_NEAR(entry.re, row.real("re"), 1e-6);
      EXPECT_NEAR(entry.im, row.real("im"), 1e-6);
    }
  }
}

}  // namespace
}  // namespace ltemimo::testing
