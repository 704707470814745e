// Usage: link_speed cpu|cuda [CASE.toml]
// The turbo decoder at K = 6144 and 6 full iterations, and the whole chain. The CPU has one thread. Exits with 1 if a
// target is missed.

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/errors.hpp>
#include <ltemimo/link.hpp>
#include <random>

#include "api/link_back_end.hpp"
#include "link/coding_batch.hpp"
#include "link/program.hpp"

namespace {

namespace chain = ltemimo::chain;
using Clock = std::chrono::steady_clock;

constexpr int block_bits = ltemimo::max_code_block_bits;
constexpr int block_llrs = 3 * (block_bits + 4);
constexpr ltemimo::DecoderOptions full_iterations{.iterations = 6, .stop_early = false};

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>{Clock::now() - start}.count(); }

/// Prints and gives the median of seven, after one to warm up.
template <class Measure>
double report(const std::string& what, const char* unit, const Measure& measure) {
  std::array<double, 8> rates{};
  std::ranges::generate(rates, measure);
  std::sort(rates.begin() + 1, rates.end());
  fmt::print("{:<56}{:>9.1f} {} ({:.1f} to {:.1f})\n", what, rates[4], unit, rates[1], rates[7]);
  return rates[4];
}

struct Sent {
  ltemimo::Bits bits;
  std::vector<float> llrs;
};

/// At an Eb/N0 of 1.8 dB.
Sent send(ltemimo::TurboCodec& codec, int blocks) {
  std::mt19937 random{1};
  std::normal_distribution<float> noise;
  Sent sent{ltemimo::Bits(blocks * block_bits), {}};
  std::ranges::generate(sent.bits, [&] { return random() & 1U; });
  for (const std::uint8_t bit : codec.encode(sent.bits))
    sent.llrs.push_back(2 * ((bit == 0 ? 1.0F : -1.0F) + noise(random)));
  return sent;
}

void require_decoded(bool correct) {
  if (!correct) throw ltemimo::Error{"The decoder gave wrong bits."};
}

/// As within the chain, where the LLRs are in the back end's memory already. The decoded bits come back to the host.
double decode_in_place(const ltemimo::EngineOptions& engine, const Sent& sent) {
  ltemimo::LinkBackEnd back_end{engine};
  const auto device = back_end.make_device(engine.downlink_streams);
  const auto blocks = static_cast<int>(sent.bits.size() / block_bits);
  chain::CodeTables codes;
  const chain::Code code = codes.code(codes.add_code(block_bits, 0, chain::CodeTables::Order::streams));
  std::vector<chain::Llr> llrs(sent.llrs.size());
  std::ranges::transform(sent.llrs, llrs.begin(), chain::quantise);
  device->start([&, tables = codes.place(*device), placed = device->place(llrs)](chain::Carvers& buffers) {
    auto view = carve_coding(tables, chain::Coding::decode,
                             chain::CodingLoad{0, 1, 1, block_bits, 0, code.soft_bytes()} * blocks, buffers);
    view.llrs = const_cast<chain::Llr*>(placed);  // The decoder only reads them.
    return chain::Program{view};
  });
  for (int stream = 0; stream < device->streams(); ++stream) {
    chain::BlockWriter writer{codes, device->host(stream).coding, full_iterations};
    for (int block = 0; block < blocks; ++block) writer.add_bare(0, chain::Check::none);
  }
  const double mbps = report("Turbo decoder, on LLRs in the back end's memory", "Mbit/s", [&] {
    const int batches = 16 * device->streams();
    const Clock::time_point start = Clock::now();
    for (int turn = 0; turn < batches + device->streams(); ++turn) {
      if (turn >= device->streams()) device->wait(turn % device->streams());
      if (turn < batches) device->launch(turn % device->streams());
    }
    return 1e-6 * batches * blocks * block_bits / seconds_since(start);
  });
  require_decoded(std::equal(sent.bits.begin(), sent.bits.end(), device->host(0).coding.decoded));
  return mbps;
}

double time_decoder(const ltemimo::EngineOptions& engine, bool gpu) {
  ltemimo::TurboCodec codec{block_bits, engine};
  const Sent sent = send(codec, gpu ? 2048 : 64);
  std::vector<float> llrs;
  for (int copy = 0; copy < 8; ++copy) llrs.insert(llrs.end(), sent.llrs.begin(), sent.llrs.end());
  report("TurboCodec::decode, from floats on the host", "Mbit/s", [&] {
    const Clock::time_point start = Clock::now();
    const ltemimo::TurboDecoded decoded = codec.decode(llrs, full_iterations);
    const double seconds = seconds_since(start);
    require_decoded(std::equal(sent.bits.rbegin(), sent.bits.rend(), decoded.bits.rbegin()));
    return 1e-6 * static_cast<double>(llrs.size()) / block_llrs * block_bits / seconds;
  });
  return decode_in_place(engine, sent);
}

/// With its set-up, and with every block taking all its iterations or only those that it needs.
double time_chain(ltemimo::LinkCase link_case, const ltemimo::EngineOptions& engine, int subframes, bool stop_early) {
  link_case.sweep = {{20}, subframes, subframes};
  link_case.receiver.decoder = {full_iterations.iterations, stop_early};
  return report(stop_early ? "The chain at 20 dB, stopping early" : "The chain at 20 dB, with 6 full iterations",
                "subframes/s", [&] {
                  const Clock::time_point start = Clock::now();
                  const ltemimo::LinkResult result = ltemimo::run_link(link_case, {engine});
                  return static_cast<double>(result.points[0].subframes) / seconds_since(start);
                });
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words{argv + 1, argv + argc};
  if (words.empty() || (words[0] != "cpu" && words[0] != "cuda"))
    throw ltemimo::InputError{"Usage: link_speed cpu|cuda [CASE.toml]"};
  const bool gpu = words[0] == "cuda";
  const ltemimo::EngineOptions engine =
      gpu ? ltemimo::EngineOptions{.backend = ltemimo::Backend::cuda} : ltemimo::on_this_thread;
  const ltemimo::LinkCase link_case =
      ltemimo::load_link_cases(words.size() > 1 ? words[1] : "scenarios/link/eva-2x2.toml").front();
  const double mbps = time_decoder(engine, gpu);
  const double subframes_per_s = time_chain(link_case, engine, gpu ? 30'000 : 100, false);
  time_chain(link_case, engine, gpu ? 30'000 : 100, true);
  const bool met = gpu ? mbps >= 5000 && subframes_per_s >= 20'000 : mbps >= 48;
  fmt::print("{}: {}\n", gpu ? "5 Gbit/s and 20,000 subframes a second" : "48 Mbit/s", met ? "met" : "MISSED");
  return met ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
