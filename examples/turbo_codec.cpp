// The turbo code alone: a hundred blocks as antipodal bits in white noise, on the GPU if there is one.

#include <cmath>
#include <cstdio>
#include <ltemimo/coding.hpp>
#include <random>

int main() try {
  constexpr int block_bits = 1024;
  ltemimo::TurboCodec codec{block_bits};
  std::mt19937 random{1};
  ltemimo::Bits bits(100 * block_bits);
  for (std::uint8_t& bit : bits) bit = random() & 1U;
  const ltemimo::Bits coded = codec.encode(bits);

  int errors = 0;
  for (const float eb_n0_db : {0.0F, 0.5F, 1.0F, 2.0F}) {
    const float variance = 3 / (2 * std::pow(10.0F, eb_n0_db / 10));  // At the rate of 1/3.
    std::normal_distribution<float> noise{0, std::sqrt(variance)};
    std::vector<float> llrs;
    for (const std::uint8_t bit : coded) llrs.push_back(2 * ((bit == 0 ? 1.0F : -1.0F) + noise(random)) / variance);

    const ltemimo::Bits decoded = codec.decode(llrs, {.iterations = 8}).bits;
    errors = 0;
    for (std::size_t i = 0; i < bits.size(); ++i) errors += decoded[i] != bits[i] ? 1 : 0;
    std::printf("At an Eb/N0 of %.1f dB, %d of %zu bits are wrong.\n", eb_n0_db, errors, bits.size());
  }
  return errors == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
