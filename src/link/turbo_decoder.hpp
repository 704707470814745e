#pragma once

// Max-log-MAP with extrinsics scaled by 3/4 (Vogt and Finger, 2000), in 16-bit integers.
//
// A block's windows run side by side, and each starts from the metrics that its neighbours reached in the iteration
// before. A branch's metric is at most 127 + 640 + 127 in size. States differ by at most three of those, and drift by
// eight between normalisations, so a forward, a branch and a backward metric sum to under 2^15.

#include "link/coding_view.hpp"

namespace ltemimo::chain {

/// The stage that decodes one code block from its soft buffer. core/stage.hpp says what a stage is.
template <class Short>
struct TurboDecode {
  static constexpr int team_threads = max_windows;
  using Each = ShortLanes<Short>;
  using Edge = std::int16_t[trellis_states][max_windows];

  struct Scratch {
    /// Twice the sum of each bit's channel LLR and latest extrinsic, plus the decision on it.
    std::int16_t belief[max_code_block_bits];
    Edge forward_from[2];  ///< [constituent decoder], like the next.
    Edge backward_from[2];
    Edge forward_to;
    Edge backward_to;
    std::int16_t remainder[2][max_windows];
  };

  CodingView job;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return job.header->load.code_blocks; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int item) const {
    const CodeBlock block = job.code_blocks[item];
    const Code code = job.codes[block.code];
    const DecoderOptions options = job.header->decoder;
    const Llr* soft = job.soft + block.soft_at;
    start(team, scratch, code, soft);
    int iterations = 0;
    bool crc_holds = false;
    while (iterations < options.iterations && !crc_holds) {
      half_iteration<0>(team, scratch, code, soft);
      half_iteration<1>(team, scratch, code, soft);
      ++iterations;
      if (block.check != Check::none && (options.stop_early || iterations == options.iterations))
        crc_holds = passes(team, scratch, code, block.check);
    }

    std::uint8_t* decoded = job.decoded + block.payload_at;
    const int end = code.filler_bits + block.payload_bits;
    for (int window = 0; window < code.windows; ++window) {
      const int first = larger(window * code.rows, code.filler_bits);
      const std::int16_t* belief = scratch.belief + code.place(first);
      team.for_each(smaller((window + 1) * code.rows, end) - first,
                    [=](int i) { decoded[first - code.filler_bits + i] = belief[i * code.stride] & 1; });
    }
    team.for_each(1, [&](int /*only*/) {
      job.code_block_results[item] = {static_cast<std::uint8_t>(iterations), crc_holds};
    });
  }

 private:
  static constexpr int max_extrinsic = 640;
  static constexpr int impossible = -4096;
  static constexpr int drift_steps = 8;
  /// Forward metrics are kept only this far apart, and those between are computed again: as many as fit the registers.
  static constexpr int span = Each::count == 1 ? drift_steps : 2;

  struct Metrics {
    Short of[trellis_states];
  };

  /// A branch gains each LLR whose bit it takes to be 0.
  struct Step {
    Short input;
    Short parity;

    [[nodiscard]] LTEMIMO_HOST_DEVICE Short along(Short metric, int state, int feedback) const {
      if (input_bit(state, feedback) == 1) return parity_bit(state, feedback) == 1 ? metric : metric + parity;
      return metric + (parity_bit(state, feedback) == 1 ? input : input + parity);
    }
  };

  LTEMIMO_HOST_DEVICE static Metrics forward(const Metrics& before, const Step& step) {
    Metrics after;
    LTEMIMO_UNROLL
    for (int state = 0; state < trellis_states; ++state) {
      const int from = state % 4 * 2;
      after.of[state] =
          larger(step.along(before.of[from], from, state / 4), step.along(before.of[from + 1], from + 1, state / 4));
    }
    return after;
  }

  /// Takes `behind` one step back, and gives that step's a-posteriori LLR.
  LTEMIMO_HOST_DEVICE static Short backward(const Metrics& ahead, Metrics& behind, const Step& step) {
    Metrics before;
    Short best_of_0{0};
    Short best_of_1{0};
    LTEMIMO_UNROLL
    for (int state = 0; state < trellis_states; ++state) {
      const int feedback = input_bit(state, 0);
      const Short with_0 = step.along(behind.of[next_state(state, feedback)], state, feedback);
      const Short with_1 = step.along(behind.of[next_state(state, 1 - feedback)], state, 1 - feedback);
      before.of[state] = larger(with_0, with_1);
      best_of_0 = state == 0 ? ahead.of[0] + with_0 : larger(ahead.of[state] + with_0, best_of_0);
      best_of_1 = state == 0 ? ahead.of[0] + with_1 : larger(ahead.of[state] + with_1, best_of_1);
    }
    behind = before;
    return best_of_0 - best_of_1;
  }

  LTEMIMO_HOST_DEVICE static void normalise(Metrics& metrics) {
    LTEMIMO_UNROLL
    for (int state = trellis_states - 1; state >= 0; --state) metrics.of[state] = metrics.of[state] - metrics.of[0];
  }

  LTEMIMO_HOST_DEVICE static Metrics load(const Edge& edge, int slot) {
    Metrics metrics;
    LTEMIMO_UNROLL
    for (int state = 0; state < trellis_states; ++state) metrics.of[state] = Each::load(&edge[state][slot]);
    return metrics;
  }

  LTEMIMO_HOST_DEVICE static void store(Edge& edge, int slot, const Metrics& metrics) {
    LTEMIMO_UNROLL
    for (int state = 0; state < trellis_states; ++state) Each::store(&edge[state][slot], metrics.of[state]);
  }

  template <class Team>
  LTEMIMO_HOST_DEVICE static void start(const Team& team, Scratch& scratch, const Code& code, const Llr* soft) {
    team.for_each(code.plane() / Each::count, [&](int i) {
      const Short llr = Each::load(soft + i * Each::count);
      Each::store(scratch.belief + i * Each::count, llr + llr);
    });
    team.for_each(2 * trellis_states, [&](int i) {
      const int decoder = i / trellis_states;
      const int state = i % trellis_states;
      for (int slot = 0; slot < max_windows; ++slot)
        scratch.forward_from[decoder][state][slot] = scratch.backward_from[decoder][state][slot] = 0;
      scratch.forward_from[decoder][state][0] = state == 0 ? 0 : impossible;
      // From each state, one path leads through the tail.
      const Llr* tail = soft + turbo_streams * code.plane() + decoder * tail_bits / 2;
      int metric = 0;
      for (int step = 0, now = state; step < 3; ++step, now = next_state(now, 0))
        metric += (1 - input_bit(now, 0)) * tail[2 * step] + (1 - parity_bit(now, 0)) * tail[2 * step + 1];
      scratch.backward_from[decoder][state][code.slot(code.windows - 1)] = static_cast<std::int16_t>(metric);
    });
  }

  template <int Decoder, class Team>
  LTEMIMO_HOST_DEVICE void half_iteration(const Team& team, Scratch& scratch, const Code& code, const Llr* soft) const {
    team.for_each(code.stride / Each::count, [&](int i) {
      const Window<Decoder> window{code, job.interleaver(code), soft, scratch.belief, i * Each::count};
      Metrics onwards = load(scratch.forward_from[Decoder], window.slot);
      Metrics backwards = load(scratch.backward_from[Decoder], window.slot);
      sweep(window, onwards, backwards);
      normalise(onwards);
      store(scratch.forward_to, window.slot, onwards);
      store(scratch.backward_to, window.slot, backwards);
    });
    team.for_each(code.windows - 1, [&](int window) {
      const int left = code.slot(window);
      const int right = code.slot(window + 1);
      for (int state = 0; state < trellis_states; ++state) {
        scratch.forward_from[Decoder][state][right] = scratch.forward_to[state][left];
        scratch.backward_from[Decoder][state][left] = scratch.backward_to[state][right];
      }
    });
  }

  /// The places of one lane's steps, or of a pack's.
  template <int Decoder>
  struct Window {
    Code code;
    GroupPermutation order;
    const Llr* soft;
    std::int16_t* belief;
    int slot;

    /// Rows beyond the last are loaded and never used, so that no branch stands between the loads.
    [[nodiscard]] LTEMIMO_HOST_DEVICE int place(int row) const {
      return smaller(row, code.rows - 1) * code.stride + slot;
    }
    template <class T>
    [[nodiscard]] LTEMIMO_HOST_DEVICE Short read(const T* from, int row) const {
      return Decoder == 0 ? Each::load(from + place(row)) : Each::gather(from, order, place(row));
    }
    [[nodiscard]] LTEMIMO_HOST_DEVICE Step step(int row) const {
      return {read(belief, row) >> 1, Each::load(soft + (1 + Decoder) * code.plane() + place(row))};
    }

    LTEMIMO_HOST_DEVICE void update(int row, const Step& step, Short channel, Short llr) const {
      const Short extrinsic = llr - step.input;
      const Short scaled = extrinsic - ((extrinsic + 2) >> 2);
      const Short sum = channel + smaller(larger(scaled, -max_extrinsic), max_extrinsic);
      if constexpr (Decoder == 0) {
        Each::store(belief + place(row), sum + sum);
      } else {
        // A tie decides for 1, or silence would pass the CRC as a block of zeros.
        Each::scatter(belief, order, place(row), sum + sum - ((llr - 1) >> 15));
      }
    }
  };

  /// One constituent decoder, which takes the metrics from a window's near ends to its far ones.
  template <int Decoder>
  LTEMIMO_HOST_DEVICE static void sweep(const Window<Decoder> window, Metrics& onwards, Metrics& backwards) {
    const int rows = window.code.rows;
    alignas(Short) std::int16_t kept[max_rows / span][trellis_states][Each::count];
    for (int first = 0; first < rows; first += span) {
      Step steps[span];
      LTEMIMO_UNROLL
      for (int i = 0; i < span; ++i) steps[i] = window.step(first + i);
      normalise(onwards);
      LTEMIMO_UNROLL
      for (int state = 1; state < trellis_states; ++state) Each::store(kept[first / span][state], onwards.of[state]);
      LTEMIMO_UNROLL
      for (int i = 0; i < span; ++i) {
        if (first + i < rows) onwards = forward(onwards, steps[i]);
      }
    }
    for (int first = (rows - 1) / span * span; first >= 0; first -= span) {
      Step steps[span];
      Short channel[span];
      Metrics ahead[span];
      LTEMIMO_UNROLL
      for (int i = 0; i < span; ++i) {
        steps[i] = window.step(first + i);
        channel[i] = window.read(window.soft, first + i);
      }
      LTEMIMO_UNROLL
      for (int state = 0; state < trellis_states; ++state)
        ahead[0].of[state] = state == 0 ? Short{0} : Each::load(kept[first / span][state]);
      LTEMIMO_UNROLL
      for (int i = 1; i < span; ++i) ahead[i] = forward(ahead[i - 1], steps[i - 1]);
      LTEMIMO_UNROLL
      for (int i = span - 1; i >= 0; --i) {
        if (first + i < rows) window.update(first + i, steps[i], channel[i], backward(ahead[i], backwards, steps[i]));
      }
      if (first % drift_steps == 0) normalise(backwards);
    }
  }

  template <class Team>
  LTEMIMO_HOST_DEVICE bool passes(const Team& team, Scratch& scratch, const Code& code, Check check) const {
    const std::int16_t* weights = job.tables + code.weights_at + (check == Check::b ? 2 * code.plane() : 0);
    team.for_each(code.stride / Each::count, [&](int i) {
      Short low{0};
      Short high{0};
      for (int at = i * Each::count; at < code.plane(); at += code.stride) {
        const Short mask = Short{0} - (Each::load(scratch.belief + at) & 1);
        low = low ^ (Each::load(weights + at) & mask);
        high = high ^ (Each::load(weights + code.plane() + at) & mask);
      }
      Each::store(&scratch.remainder[0][i * Each::count], low);
      Each::store(&scratch.remainder[1][i * Each::count], high);
    });
    int low = 0;
    int high = 0;
    for (int slot = 0; slot < code.windows; ++slot) {
      low ^= scratch.remainder[0][slot];
      high ^= scratch.remainder[1][slot];
    }
    return low == 0 && high == 0;
  }
};

}  // namespace ltemimo::chain
