#include "phy/job.hpp"

#include <algorithm>

#include "channel/channel_view.hpp"

namespace ltemimo {

/// Cuts arrays from a buffer one after another. With no buffer it only counts.
class JobShape::Carver {
 public:
  explicit Carver(std::byte* buffer = nullptr) : buffer_{buffer} {}

  template <class T>
  T* take(std::size_t rows, std::size_t cols = 1) {
    constexpr std::size_t alignment = 64;
    T* array = buffer_ == nullptr ? nullptr : reinterpret_cast<T*>(buffer_ + used_bytes_);
    used_bytes_ += divide_up(rows * cols * sizeof(T), alignment) * alignment;
    return array;
  }
  [[nodiscard]] std::size_t used_bytes() const { return used_bytes_; }

 private:
  std::byte* buffer_;
  std::size_t used_bytes_ = 0;
};

int JobShape::max_listeners() const {
  return std::min(size_.receivers(direction_), capacity_.transmissions + capacity_.measured);
}

JobInput JobShape::carve_input(Carver& buffer) const {
  return {buffer.take<JobHeader>(1), buffer.take<Transmission>(capacity_.transmissions),
          buffer.take<int>(size_.cells + 1), buffer.take<Listener>(max_listeners()),
          buffer.take<int>(capacity_.measured)};
}

JobOutput JobShape::carve_output(Carver& buffer) const {
  const int reports = direction_ == Direction::downlink ? capacity_.measured : 0;
  const int soundings = capacity_.measured - reports;
  const int prbs = padded_prbs(size_.carrier);
  return {buffer.take<Decoded>(capacity_.transmissions), buffer.take<CsiReport>(reports),
          buffer.take<float>(soundings, prbs), buffer.take<float>(soundings, prbs),
          buffer.take<CapturedPrb>(capacity_.captures, size_.carrier.prbs)};
}

JobWorkspace JobShape::carve_workspace(Carver& buffer) const {
  const std::size_t prbs = padded_prbs(size_.carrier);
  const int tx = size_.tx_antennas(direction_);
  const int rx = size_.rx_antennas(direction_);
  const int transmitters = size_.transmitters(direction_);
  const int receivers = size_.receivers(direction_);
  return {buffer.take<float>(transmitters, prbs * tx * tx), buffer.take<float>(transmitters, prbs),
          buffer.take<float>(size_.has_distant_links() ? receivers : 0, prbs),
          buffer.take<float>(receivers, prbs * rx * rx)};
}

JobInput JobShape::input(std::byte* buffer) const {
  Carver carver{buffer};
  return carve_input(carver);
}

JobOutput JobShape::output(std::byte* buffer) const {
  Carver carver{buffer};
  return carve_output(carver);
}

JobWorkspace JobShape::workspace(std::byte* buffer) const {
  Carver carver{buffer};
  return carve_workspace(carver);
}

std::size_t JobShape::input_bytes() const {
  Carver carver;
  carve_input(carver);
  return carver.used_bytes();
}

std::size_t JobShape::output_bytes() const {
  Carver carver;
  carve_output(carver);
  return carver.used_bytes();
}

std::size_t JobShape::workspace_bytes() const {
  Carver carver;
  carve_workspace(carver);
  return carver.used_bytes();
}

}  // namespace ltemimo
