#pragma once

// The stages on either side of the turbo decoder. core/stage.hpp says what a stage is.

#include "link/coding_view.hpp"

namespace ltemimo::chain {

/// The stage that undoes a code block's rate matching, and adds its transmissions into its soft buffer.
struct Combine {
  static constexpr int team_threads = 256;
  struct Scratch {
    alignas(16) Llr soft[max_soft_bytes];
  };

  CodingView job;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return job.header->load.code_blocks; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int item) const {
    const CodeBlock block = job.code_blocks[item];
    const Code code = job.codes[block.code];
    Llr* soft = scratch.soft;
    auto* kept = reinterpret_cast<Chunk*>(job.soft + block.soft_at);
    auto* chunks = reinterpret_cast<Chunk*>(soft);
    const int count = code.soft_bytes() / static_cast<int>(sizeof(Chunk));
    team.for_each(count, [=](int i) { chunks[i] = block.combines ? kept[i] : Chunk{}; });
    // Filler bits are 0, and so is the first parity while they last.
    team.for_each(code.filler_bits, [=](int i) { soft[code.place(i)] = soft[code.plane() + code.place(i)] = max_llr; });
    const Llr* llrs = job.llrs;
    for (int share = block.first_share; share < block.first_share + block.shares; ++share) {
      const Share heard = job.shares[share];
      const std::int16_t* order = job.tables + code.order_at;
      if (!block.combines && share == block.first_share && heard.coded_bits <= heard.reading.length) {
        for_each_sent_bit(team, order, heard, [=](int sent, int place) { soft[place] = llrs[sent]; });
        continue;
      }
      for_each_sent_bit(team, order, heard, [=](int sent, int place) {
        soft[place] = static_cast<Llr>(smaller(larger(soft[place] + llrs[sent], -max_llr), max_llr));
      });
    }
    team.for_each(count, [=](int i) { kept[i] = chunks[i]; });
  }

 private:
  struct alignas(16) Chunk {
    Llr values[16];
  };
};

/// The stage that checks a transport block's CRC, and counts its errors if the job knows what was sent.
struct JudgeBlock {
  static constexpr int team_threads = 128;
  struct Scratch {
    std::uint32_t parts[team_threads];
    int bit_errors[team_threads];
    int raw_half_errors[team_threads];
  };

  CodingView job;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return job.header->load.blocks; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int item) const {
    const TransportBlock block = job.blocks[item];
    const std::uint8_t* decoded = job.decoded + block.payload_at;
    const std::uint32_t remainder = remainder_of(team, scratch.parts, job.crc_a, decoded, block.bits + crc_bits, 0);
    const int parts = job.encodes ? team_threads : 0;
    team.for_each(parts, [&](int part) {
      scratch.bit_errors[part] =
          sum_part(part, block.bits, [&](int i) { return decoded[i] ^ job.payload[block.payload_at + i]; });
      scratch.raw_half_errors[part] = sum_part(part, block.coded_bits, [&](int i) {
        const Llr llr = job.llrs[block.coded_at + i];
        return 1 + smaller(larger(llr, -1), 1) * (2 * job.coded[block.coded_at + i] - 1);
      });
    });
    team.for_each(1, [&](int /*only*/) {
      BlockResult result{remainder == 0, 0, 0, 0};
      for (int i = block.first_code_block; i < block.first_code_block + block.code_blocks; ++i) {
        result.crc_holds = result.crc_holds && job.code_block_results[i].crc_holds;
        result.iterations = larger(result.iterations, job.code_block_results[i].iterations);
      }
      for (int part = 0; part < parts; ++part) {
        result.bit_errors += scratch.bit_errors[part];
        result.raw_half_errors += scratch.raw_half_errors[part];
      }
      job.results[item] = result;
    });
  }

 private:
  template <class Term>
  LTEMIMO_HOST_DEVICE static int sum_part(int part, int length, const Term& term) {
    const int each = divide_up(length, team_threads);
    const int end = smaller((part + 1) * each, length);
    int sum = 0;
    for (int i = part * each; i < end; ++i) sum += term(i);
    return sum;
  }
};

}  // namespace ltemimo::chain
