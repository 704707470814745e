#pragma once

// The chain's stages in order, for any launcher. core/stage.hpp says what one is. Here it also has the lane type
// `Short`, and `transform(transforms)`.

#include "link/encode.hpp"
#include "link/equaliser.hpp"
#include "link/estimation.hpp"
#include "link/program.hpp"
#include "link/propagation.hpp"
#include "link/soft_buffer.hpp"
#include "link/transmitter.hpp"
#include "link/turbo_decoder.hpp"

namespace ltemimo::chain {

template <class Launcher>
void launch_subframes(const Launcher& launcher, const AirView& air) {
  using Real = typename Launcher::Real;
  const int symbols = air.capacity * symbols_per_subframe;
  const int spread_rows = air.precoder.rank * uplink_data_symbols;
  const auto transform = [&](Complex<float>* data, int length, int each, bool inverse) {
    launcher.transform({data, length, each, &air.header->subframes, air.capacity, inverse});
  };
  const auto receive = [&]<int Layers>() {
    launcher.run(Equalise<Layers>{air}, symbols);
    if (air.pmi_prbs > 0) launcher.run(ChoosePrecoders<Layers>{air}, air.capacity);
  };

  if (air.ofdm.uplink) {
    launcher.run(ModulateUplink{air}, air.capacity * spread_rows);
    transform(air.spread, air.width, spread_rows, false);
  }
  launcher.run(FillGrid{air}, symbols);
  transform(air.sent, air.ofdm.fft, air.ports * symbols_per_subframe, true);
  launcher.run(AddPrefix{air}, symbols * air.ports);
  launcher.run(FadePath<Real>{air}, air.capacity * air.paths);
  launcher.run(Propagate<Real>{air}, symbols * air.antennas);
  transform(air.received, air.ofdm.fft, air.antennas * symbols_per_subframe, false);
  launcher.run(EstimateChannel{air}, air.capacity * air.pairs());
  const int outputs = air.precoder.rank * air.precoder.set.branches;
  outputs == 1   ? receive.template operator()<1>()
  : outputs == 2 ? receive.template operator()<2>()
                 : receive.template operator()<max_link_ports>();
  if (air.ofdm.uplink) {
    transform(air.spread, air.width, spread_rows, true);
    launcher.run(DemapUplink{air}, air.capacity * spread_rows);
  }
}

template <class Launcher>
void launch_program(const Launcher& launcher, const Program& program) {
  const CodingView& coding = program.coding;
  if (coding.encodes) {
    launcher.run(PreparePayload{coding}, coding.capacity.blocks);
    launcher.run(EncodeCodeBlock{coding}, coding.capacity.code_blocks);
  }
  if (program.air.capacity > 0) launch_subframes(launcher, program.air);
  if (const int passages = program.passages.capacity.passages; passages > 0)
    launcher.run(PassKnownChannel<typename Launcher::Real>{program.passages}, passages);
  if (coding.decodes) {
    launcher.run(Combine{coding}, coding.capacity.code_blocks);
    launcher.run(TurboDecode<typename Launcher::Short>{coding}, coding.capacity.code_blocks);
    launcher.run(JudgeBlock{coding}, coding.capacity.blocks);
  }
}

}  // namespace ltemimo::chain
