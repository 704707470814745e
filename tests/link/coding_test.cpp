#include <fstream>
#include <ltemimo/waveform.hpp>
#include <nlohmann/json.hpp>
#include <random>

#include "core/stage.hpp"
#include "cpu/cpu_link.hpp"
#include "link/coding_batch.hpp"
#include "link/program.hpp"
#include "link/turbo_decoder.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

using Golden = nlohmann::json;

Golden golden(const std::string& name) {
  Golden cases = Golden::parse(std::ifstream{reference_file("lte/vectors/" + name + ".json")}).at("cases");
  EXPECT_FALSE(cases.empty());
  return cases;
}

Bits from_hex(const std::string& hex, int count) {
  Bits bits(count);
  for (int i = 0; i < count; ++i) bits[i] = std::stoi(hex.substr(i / 4, 1), nullptr, 16) >> (3 - i % 4) & 1;
  return bits;
}

Bits three_streams(const Golden& c) {
  Bits all;
  for (const char* stream : {"d0", "d1", "d2"}) {
    for (const std::uint8_t bit : from_hex(c[stream], c["k"].get<int>() + 4)) all.push_back(bit);
  }
  return all;
}

Bits random_bits(int count, std::mt19937& random) {
  Bits bits(count);
  for (std::uint8_t& bit : bits) bit = random() & 1U;
  return bits;
}

/// Of antipodal bits in normal noise.
std::vector<float> noisy_llrs(const Bits& bits, float deviation, std::mt19937& random) {
  std::normal_distribution<float> noise{0, deviation};
  std::vector<float> llrs;
  for (const std::uint8_t bit : bits)
    llrs.push_back(2 * ((bit == 0 ? 1.0F : -1.0F) + noise(random)) / (deviation * deviation));
  return llrs;
}

Bits with_crc(Bits bits, Crc kind) {
  const std::uint32_t crc = crc24(bits, kind);
  for (int i = 23; i >= 0; --i) bits.push_back(crc >> i & 1U);
  return bits;
}

TEST(GoldenVectors, CrcSegmentationRateMatchingAndScrambling) {
  // The catalogued check values of "123456789" need no files.
  EXPECT_EQ(crc24(from_hex("313233343536373839", 72), Crc::a), 0xCDE703U);
  EXPECT_EQ(crc24(from_hex("313233343536373839", 72), Crc::b), 0x23EF52U);
  LTEMIMO_NEEDS_REFERENCE_DATA();
  for (const Golden& c : golden("crc")) {
    EXPECT_EQ(crc24(from_hex(c["input"], c["n_bits"]), Crc::a),
              std::stoul(c["crc24a"].get<std::string>(), nullptr, 16));
    EXPECT_EQ(crc24(from_hex(c["input"], c["n_bits"]), Crc::b),
              std::stoul(c["crc24b"].get<std::string>(), nullptr, 16));
  }
  for (const Row& row : reference_table("lte/vectors/segmentation.csv")) {
    const CodeBlockSizes s = code_block_sizes(row.whole("tbs"));
    EXPECT_THAT((std::array{s.count(), s.large_bits, s.large_count, s.small_bits, s.small_count, s.filler_bits}),
                ::testing::ElementsAre(row.whole("c"), row.whole("k_plus"), row.whole("c_plus"), row.whole("k_minus"),
                                       row.whole("c_minus"), row.whole("f")));
  }
  for (const Golden& c : golden("rate_matching")) {
    for (int version = 0; version < 4; ++version)
      EXPECT_EQ(rate_match(three_streams(c), c["e"], {version}), from_hex(c["rv" + std::to_string(version)], c["e"]));
  }
  for (const Golden& c : golden("scrambling"))
    EXPECT_EQ(gold_sequence(c["c_init"], c["n_bits"]), from_hex(c["sequence"], c["n_bits"]));
  const std::vector<Row> table = reference_table("lte/tables/qpp.csv");
  ASSERT_EQ(table.size(), qpp_table().size());
  for (std::size_t i = 0; i < table.size(); ++i) {
    const Qpp& qpp = qpp_table()[i];
    EXPECT_EQ(std::tuple(qpp.bits, qpp.f1, qpp.f2),
              std::tuple(table[i].whole("k"), table[i].whole("f1"), table[i].whole("f2")));
  }
}

TEST_P(EachBackend, CodingMatchesTheGoldenVectors) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  for (const Golden& c : golden("turbo_encoder"))
    EXPECT_EQ(TurboCodec(c["k"], engine()).encode(from_hex(c["input"], c["k"])), three_streams(c)) << c["k"];
  for (const Golden& c : golden("dlsch")) {
    CodewordFormat format{c["g"], c["qm"], c["n_l"], c["rv"]};
    if (!c["n_ir"].is_null()) format.soft_bits = c["n_ir"].get<int>();
    EXPECT_EQ(encode_transport_block(from_hex(c["input"], c["tbs"]), format, engine()), from_hex(c["output"], c["g"]))
        << c["tbs"];
  }
  for (const Golden& c : golden("ulsch")) {
    const Bits coded = encode_transport_block(from_hex(c["input"], c["tbs"]), {c["g"], c["qm"], 1, c["rv"]}, engine());
    EXPECT_EQ(coded, from_hex(c["before_interleaver"], c["g"]));
    EXPECT_EQ(interleave_uplink(coded, c["qm"], c["n_symb"]), from_hex(c["output"], c["g"]));
  }
}

TEST_P(EachBackend, EveryBlockLengthSurvivesARoundTripThroughNoise) {
  std::mt19937 random{5};
  ASSERT_EQ(turbo_block_lengths().size(), 188);
  for (const int length : turbo_block_lengths()) {
    const Crc kind = length % 3 == 0 ? Crc::a : Crc::b;
    const Bits block = with_crc(random_bits(length - 24, random), kind);
    TurboCodec codec{length, {.backend = GetParam(), .threads = 1, .downlink_streams = 1}};
    // One bit in 13 arrives wrong.
    const TurboDecoded decoded = codec.decode(noisy_llrs(codec.encode(block), 0.7F, random), {}, kind);
    ASSERT_EQ(decoded.bits, block) << length;
    ASSERT_TRUE(decoded.crc_holds.at(0));
    ASSERT_LT(decoded.iterations.at(0), 8);
  }
}

TEST_P(EachBackend, TurboCodecTakesManyBatchesAndAgreesWithOneThreadToTheBit) {
  std::mt19937 random{6};
  const int blocks = GetParam() == Backend::cuda ? 5000 : 70;
  const Bits bits = random_bits(blocks * 200, random);
  TurboCodec codec{200, engine()};
  const std::vector<float> llrs = noisy_llrs(codec.encode(bits), 1.15F, random);
  const TurboDecoded decoded = codec.decode(llrs, {.iterations = 5});
  EXPECT_EQ(decoded.bits, TurboCodec(200, on_this_thread).decode(llrs, {.iterations = 5}).bits);
  EXPECT_THAT(decoded.iterations, ::testing::Each(5));
  const auto wrong =
      std::inner_product(bits.begin(), bits.end(), decoded.bits.begin(), 0, std::plus{}, std::not_equal_to{});
  EXPECT_GT(wrong, 0);
  EXPECT_LT(wrong, blocks * 200 / 10);  // Of 19% before decoding.
}

TEST(TurboDecoder, NeverOverflowsItsSixteenBits) {
  // Lanes of 32 bits cannot overflow, and must agree with those of 16 on the most contradictory and the surest input.
  std::mt19937 random{7};
  ThreadPool threads{1};
  for (const int length : {40, 1056, 6144}) {
    chain::CodeTables codes;
    const chain::Code code = codes.code(codes.add_code(length, 0, chain::CodeTables::Order::streams));
    const auto device = make_cpu_link({}, 1, threads);
    device->start([&, tables = codes.place(*device)](chain::Carvers& buffers) {
      return chain::Program{
          carve_coding(tables, chain::Coding::decode, {0, 1, 1, length, 3 * length + 12, code.soft_bytes()}, buffers)};
    });
    const chain::CodingView& job = device->host(0).coding;
    const Bits coded = TurboCodec{length, on_this_thread}.encode(random_bits(length, random));
    for (const unsigned flipped_pct : {0, 10, 50}) {
      chain::BlockWriter{codes, job, {.iterations = 12}}.add_bare(0, chain::Check::none);
      for (std::size_t i = 0; i < coded.size(); ++i)
        job.llrs[i] = (coded[i] == 1) != (random() % 100 < flipped_pct) ? -127 : 127;
      device->launch(0);
      const Bits narrow(job.decoded, job.decoded + length);
      chain::TurboDecode<int>::Scratch scratch{};
      chain::TurboDecode<int>{job}.run(Alone{}, scratch, 0);
      EXPECT_EQ(narrow, Bits(job.decoded, job.decoded + length)) << length << " " << flipped_pct;
    }
  }
}

TEST_P(EachBackend, TransportBlocksOfAnySizeSurviveARoundTrip) {
  std::mt19937 random{8};
  std::vector<int> sizes{1, 15, 16, 6120, 6121, 12216, 75376};
  while (sizes.size() < 30) sizes.push_back(static_cast<int>(1 + random() % 20'000));
  for (const int size : sizes) {
    const Bits payload = random_bits(size, random);
    CodewordFormat format{0, static_cast<int>(2 + 2 * (random() % 4)), static_cast<int>(1 + random() % 4),
                          static_cast<int>(random() % 4)};
    const int unit = format.bits_per_symbol * format.layers;
    format.coded_bits = (size + 100) * static_cast<int>(3 + random() % 3) / unit * unit;
    const std::vector<float> llrs = noisy_llrs(encode_transport_block(payload, format, engine()), 0.7F, random);
    const DecodedTransportBlock decoded =
        decode_transport_block(size, std::array{ReceivedCodeword{format, llrs}}, {}, engine());
    ASSERT_TRUE(decoded.crc_holds) << size;
    ASSERT_EQ(decoded.payload, payload);
  }
}

TEST(TransportBlock, DecodesFromRedundancyVersionsThatEachFailAlone) {
  std::mt19937 random{9};
  const Bits payload = random_bits(9000, random);
  std::vector<std::vector<float>> llrs;
  std::vector<ReceivedCodeword> received;
  for (const int version : {0, 2, 3}) {
    // Each has a rate of 0.9, and a capacity of 0.56.
    const CodewordFormat format{10'000, 2, 1, version, 24'000};
    received.push_back({format, llrs.emplace_back(noisy_llrs(encode_transport_block(payload, format), 0.9F, random))});
    EXPECT_FALSE(decode_transport_block(9000, {&received.back(), 1}).crc_holds);
  }
  EXPECT_EQ(decode_transport_block(9000, received).payload, payload);

  const std::vector<float> silence(10'000);
  EXPECT_FALSE(decode_transport_block(9000, std::array{ReceivedCodeword{{10'000}, silence}}).crc_holds);
}

TEST(RateMatching, RecoveryReturnsEachLlrToItsBit) {
  std::mt19937 random{10};
  const Bits coded = random_bits(3 * 108, random);
  std::vector<float> llrs;
  for (const std::uint8_t bit : rate_match(coded, 2 * 324, {1})) llrs.push_back(bit == 0 ? 1 : -1);
  std::vector<float> recovered(coded.size());
  rate_recover(llrs, recovered, {1});
  for (std::size_t i = 0; i < coded.size(); ++i) ASSERT_EQ(recovered[i], coded[i] == 0 ? 2 : -2);
}

TEST(Coding, TheStagesInTurnMakeTheWholeChainWithFiller) {
  std::mt19937 random{11};
  const Bits payload = random_bits(100, random);
  const CodeBlockSizes sizes = code_block_sizes(100);
  Bits block = with_crc(payload, Crc::a);
  block.insert(block.begin(), sizes.filler_bits, 0);
  const Bits coded = TurboCodec{sizes.large_bits, on_this_thread}.encode(block);
  EXPECT_EQ(rate_match(coded, 500, {2, {}, sizes.filler_bits}), encode_transport_block(payload, {500, 2, 1, 2}));
}

TEST(Coding, RefusesWhatLteDoesNotHave) {
  EXPECT_THAT([] { TurboCodec{41}; }, throws_saying<InputError>("It has one of 48"));
  EXPECT_THAT([] { return TurboCodec(40, on_this_thread).encode(Bits(41)); },
              throws_saying<InputError>("multiple of 40"));
  EXPECT_THAT([] { return crc24(Bits{'0'}, Crc::a); }, throws_saying<InputError>("neither 0 nor 1"));
  EXPECT_THAT([] { return encode_transport_block(Bits(16), {102, 4}); }, throws_saying<InputError>("multiple of 4"));
  EXPECT_THAT(
      [] {
        return encode_transport_block(Bits(16), {100, 2, 1, 0, 5});
      },
      throws_saying<InputError>("soft buffer"));
  EXPECT_THAT([] { return decode_transport_block(16, {}); }, throws_saying<InputError>("transmissions"));
  EXPECT_THAT([] { return rate_match(Bits(), 10); }, throws_saying<InputError>("no block"));
}

TEST(GoldenVectors, ModulationAndPrecoding) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  for (const Row& row : reference_table("lte/vectors/modulation.csv")) {
    Bits bits;
    for (int i = row.whole("qm") - 1; i >= 0; --i) bits.push_back(row.whole("bits_value") >> i & 1);
    const std::complex<double> expected{row.real("i"), row.real("q")};
    ASSERT_LT(
        std::abs(std::complex<double>{modulate(bits, row.whole("qm")).at(0)} - expected / std::sqrt(row.real("norm"))),
        2e-7);
  }
  for (const Golden& c : golden("precoding")) {
    Symbols symbols;
    for (std::size_t i = 0; i < c["layers"][0].size(); ++i) {
      for (const Golden& layer : c["layers"]) symbols.emplace_back(layer[i][0], layer[i][1]);
    }
    const bool diversity = c["scheme"] == "transmit_diversity";
    const std::vector<Symbols> ports = precode(symbols, diversity ? 2 : 3, c["ports"], diversity ? 1 : 2);
    for (std::size_t port = 0; port < ports.size(); ++port) {
      const Golden& expected = c["antenna_ports"][port];
      ASSERT_EQ(ports[port].size(), expected.size());
      for (std::size_t i = 0; i < expected.size(); ++i)
        ASSERT_LT(std::abs(ports[port][i] - std::complex<float>(expected[i][0], expected[i][1])), 1e-6) << c["scheme"];
    }
  }
}

}  // namespace
}  // namespace ltemimo::testing
