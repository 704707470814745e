#pragma once

// A codeword over a channel that is constant on each PRB and known to the receiver, as the network simulator has it.
// There is no waveform: what leaves the receiver's filter is z = B x + C n, where x is every layer and n is white.

#include "link/modulation.hpp"
#include "lte/carrier.hpp"
#include "lte/codebook.hpp"

namespace ltemimo::chain {

inline constexpr int max_codeword_layers = max_ports / max_codewords;

/// One of the codeword's layers, on one PRB, behind one precoder.
struct FilteredLayer {
  Complex<float> from_layer[max_ports];            ///< Its row of B. The codeword's own layers come first.
  Complex<float> from_noise[max_codeword_layers];  ///< Its row of C.
  float sinr;                                      ///< Of what is demapped, in which the layer's gain is 1.
};

struct Passage {
  Codeword codeword;
  Draws draws;
  int elements;  ///< Of each layer.
  int other_layers;
  int other_bits_per_symbol;
  int phases;  ///< As in `PrecoderSet`, like the next.
  int branches;
  int rows_at;  ///< [PRB][phase][layer]
  int prbs_at;  ///< Each element's PRB, counted within the grant; negative if there is one PRB. Not in the uplink.
};

struct PassageLoad {
  int passages = 0;
  int rows = 0;
  int elements = 0;
};

struct PassageView {
  PassageLoad capacity;
  Modem modem;
  PassageLoad* header;
  Passage* passages;
  FilteredLayer* rows;
  std::uint8_t* prbs;
};

/// The stage that takes one transmission from its coded bits to its LLRs. core/stage.hpp says what a stage is.
template <class Real>
struct PassKnownChannel {
  static constexpr int team_threads = 128;
  static constexpr int lanes = Lanes<Real>::count;
  static constexpr int most = max_prbs * subcarriers_per_prb;

  /// For SC-FDMA.
  struct Scratch {
    Complex<float> roots[most];
    Complex<float> symbols[most];
    Complex<float> between[most];
    Complex<float> sum[most];
  };

  PassageView job;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return job.header->passages; }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& scratch, int item) const {
    const Passage sent = job.passages[item];
    const Codeword& word = sent.codeword;
    if (word.rows == 0) {
      for (int layer = 0; layer < word.layers; ++layer)
        team.for_each(divide_up(sent.elements, lanes), [&](int pack) { pass_elements(sent, layer, pack * lanes); });
      return;
    }
    team.for_each(word.rows,
                  [&](int i) { scratch.roots[i] = phasor(-static_cast<float>(i) / static_cast<float>(word.rows)); });
    for (int i = 0; i < word.columns * word.layers; ++i)
      pass_spread_symbol(team, scratch, sent, i % word.layers, i / word.layers * word.rows);
  }

 private:
  [[nodiscard]] LTEMIMO_HOST_DEVICE Complex<float> symbol(const Passage& sent, int element, int layer) const {
    if (layer < sent.codeword.layers) return job.modem.send(sent.codeword, element, layer);
    const std::uint32_t bits = sent.draws.words(Purpose::other_layers, layer * sent.elements + element)[0];
    return qam_symbol(sent.other_bits_per_symbol, [=](int i) { return static_cast<int>(bits >> i & 1U); });
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE const FilteredLayer& row(const Passage& sent, int prb, int element,
                                                             int layer) const {
    const int phase = sent.phases == 1 ? 0 : element / sent.branches % sent.phases;
    return job.rows[sent.rows_at + (prb * sent.phases + phase) * sent.codeword.layers + layer];
  }

  LTEMIMO_HOST_DEVICE void pass_elements(const Passage& sent, int layer, int first) const {
    Complex<Real> noise[max_codeword_layers];
    for (int from = 0; from <= layer; ++from) noise[from] = sent.draws.noise<Real>(from * sent.elements + first);
    const int end = smaller(first + lanes, sent.elements);
    LTEMIMO_ROLLED
    for (int element = first; element < end; ++element) {
      const FilteredLayer& filtered =
          row(sent, sent.prbs_at < 0 ? 0 : job.prbs[sent.prbs_at + element], element, layer);
      Complex<float> z{};
      for (int from = 0; from < sent.codeword.layers + sent.other_layers; ++from)
        add_product(z, filtered.from_layer[from], symbol(sent, element, from));
      for (int from = 0; from <= layer; ++from)
        add_product(z, filtered.from_noise[from],
                    {lane(noise[from].re, element - first), lane(noise[from].im, element - first)});
      job.modem.receive(sent.codeword, element, layer, z, filtered.sinr);
    }
  }

  template <class Team>
  LTEMIMO_HOST_DEVICE void pass_spread_symbol(const Team& team, Scratch& scratch, const Passage& sent, int layer,
                                              int first) const {
    const int length = sent.codeword.rows;
    const auto filtered = [&](int k) -> const FilteredLayer& { return row(sent, k / subcarriers_per_prb, 0, layer); };
    team.for_each(length, [&](int k) {
      Complex<float> z{};
      for (int from = 0; from <= layer; ++from)
        add_product(z, filtered(k).from_noise[from], sent.draws.noise<float>(from * sent.elements + first + k));
      scratch.sum[k] = z;
    });
    for (int from = 0; from < sent.codeword.layers + sent.other_layers; ++from) {
      team.for_each(length, [&](int n) { scratch.symbols[n] = symbol(sent, first + n, from); });
      transform(team, scratch, length,
                [&](int k, const Complex<float>& x) { add_product(scratch.sum[k], filtered(k).from_layer[from], x); });
    }
    // The inverse is the same transform between two conjugations.
    team.for_each(length, [&](int k) { scratch.symbols[k] = conj(scratch.sum[k]); });
    transform(team, scratch, length, [&](int n, const Complex<float>& z) {
      job.modem.receive(sent.codeword, first + n, layer, conj(z), filtered(0).sinr);
    });
  }

  /// Calls `use(k, value)` with the unitary DFT of `symbols`, as transforms over the PRBs and then within them.
  /// Grants come in every size, where a library's batch has one.
  template <class Team, class Use>
  LTEMIMO_HOST_DEVICE static void transform(const Team& team, Scratch& scratch, int length, const Use& use) {
    const int prbs = length / subcarriers_per_prb;
    const auto sum = [&](const Complex<float>* values, int stride, int count, int step) {
      Complex<float> total{};
      for (int i = 0, root = 0; i < count; ++i, root += step - (root + step >= length ? length : 0))
        add_product(total, values[i * stride], scratch.roots[root]);
      return total;
    };
    team.for_each(length, [&](int i) {
      const int within = i % subcarriers_per_prb;
      scratch.between[i] = sum(scratch.symbols + within, subcarriers_per_prb, prbs, i - within);
    });
    team.for_each(length, [&](int k) {
      use(k, sum(scratch.between + k % prbs * subcarriers_per_prb, 1, subcarriers_per_prb, k) *
                 (1 / square_root(static_cast<float>(length))));
    });
  }
};

}  // namespace ltemimo::chain
