#pragma once

// From a payload to rate-matched bits, TS 36.212 §5.1.1 to §5.1.5. core/stage.hpp says what a stage is.

#include "link/coding_view.hpp"

namespace ltemimo::chain {

template <class Team>
LTEMIMO_HOST_DEVICE void write_crc(const Team& team, std::uint32_t crc, std::uint8_t* to) {
  team.for_each(crc_bits, [=](int i) { to[i] = crc >> (crc_bits - 1 - i) & 1U; });
}

/// The stage that appends a transport block's CRC. Where the job also decodes, it first draws the payload.
struct PreparePayload {
  static constexpr int team_threads = 128;
  struct Scratch {
    std::uint32_t parts[team_threads];
  };

  CodingView job;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return job.header->load.blocks; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int item) const {
    const TransportBlock block = job.blocks[item];
    std::uint8_t* payload = job.payload + block.payload_at;
    team.for_each(job.decodes ? divide_up(block.bits, 128) : 0, [&](int draw) {
      const auto words = block.draws.words(Purpose::payload, draw);
      LTEMIMO_UNROLL
      for (int word = 0; word < 4; ++word) {
        const int first = 128 * draw + 32 * word;
        for (int i = 0; i < smaller(32, block.bits - first); ++i) payload[first + i] = words[word] >> i & 1U;
      }
    });
    write_crc(team, remainder_of(team, scratch.parts, job.crc_a, payload, block.bits, crc_bits), payload + block.bits);
  }
};

/// The stage that gives a code block its CRC, turbo-codes it, and rate-matches it for each of its transmissions.
struct EncodeCodeBlock {
  static constexpr int team_threads = 64;
  struct Scratch {
    std::uint8_t bits[max_code_block_bits];
    std::uint8_t buffer[max_soft_bytes];
    std::uint32_t parts[team_threads];
  };

  CodingView job;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return job.header->load.code_blocks; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int item) const {
    const CodeBlock block = job.code_blocks[item];
    const Code code = job.codes[block.code];
    const int length = code.filler_bits + block.payload_bits;
    const std::uint8_t* payload = job.payload + block.payload_at;
    team.for_each(length, [&](int i) { scratch.bits[i] = i < code.filler_bits ? 0 : payload[i - code.filler_bits]; });
    if (length < code.bits)
      write_crc(team, remainder_of(team, scratch.parts, job.crc_b, scratch.bits, length, crc_bits),
                scratch.bits + length);

    // Each parity plane first holds its encoder's input.
    std::uint8_t* buffer = scratch.buffer;
    const int plane = code.plane();
    const std::int16_t* source = job.interleaver(code).source;
    team.for_each(code.windows, [&](int window) {
      for (int row = 0, at = code.slot(window); row < code.rows; ++row, at += code.stride)
        buffer[at] = buffer[plane + at] = scratch.bits[window * code.rows + row];
    });
    team.for_each(code.rows, [&](int row) {
      for (int at = row * code.stride; at < row * code.stride + code.windows; ++at)
        buffer[2 * plane + at] = buffer[source[at]];
    });
    team.for_each(2, [&](int encoder) {
      encode(code, buffer + (1 + encoder) * plane, buffer + turbo_streams * plane + encoder * tail_bits / 2);
    });

    std::uint8_t* coded = job.coded;
    for (int share = block.first_share; share < block.first_share + block.shares; ++share) {
      for_each_sent_bit(team, job.tables + code.order_at, job.shares[share],
                        [=](int sent, int place) { coded[sent] = buffer[place]; });
    }
  }

 private:
  /// Replaces each input by its parity. The tail is three pairs of an input and a parity.
  LTEMIMO_HOST_DEVICE static void encode(const Code code, std::uint8_t* bits, std::uint8_t* tail) {
    int state = 0;
    for (int window = 0; window < code.windows; ++window) {
      for (int row = 0, at = code.slot(window); row < code.rows; ++row, at += code.stride) {
        const int feedback = input_bit(state, bits[at]);
        bits[at] = static_cast<std::uint8_t>(parity_bit(state, feedback));
        state = next_state(state, feedback);
      }
    }
    for (int step = 0; step < 3; ++step, state = next_state(state, 0)) {
      tail[2 * step] = static_cast<std::uint8_t>(input_bit(state, 0));
      tail[2 * step + 1] = static_cast<std::uint8_t>(parity_bit(state, 0));
    }
  }
};

}  // namespace ltemimo::chain
