#pragma once

#include <functional>
#include <ltemimo/engine.hpp>
#include <memory>
#include <vector>

#include "core/carver.hpp"
#include "core/memory.hpp"
#include "core/thread_pool.hpp"

namespace ltemimo::chain {

struct Program;

/// A stream's three buffers. The workspace starts as zeros, and lasts from one batch to the next.
struct Carvers {
  Carver input{};
  Carver output{};
  Carver workspace{};
};

/// A back end of the bit-true chain: streams that each run one batch at a time. What it shares is always a copy.
class Device : public Memory {
 public:
  /// Lays a batch out in some buffers. It is called for the device's, for the host's, and for none to find their sizes.
  using Layout = std::function<Program(Carvers&)>;

  [[nodiscard]] virtual bool is_gpu() const = 0;
  [[nodiscard]] virtual int streams() const = 0;

  /// Once, after the tables have been placed. An input of zeros must be an empty batch.
  virtual void start(const Layout& layout) = 0;

  /// Its input and output, on the host. They may be used while the stream is idle.
  [[nodiscard]] virtual const Program& host(int stream) const = 0;

  virtual void launch(int stream) = 0;
  virtual void wait(int stream) = 0;

  /// A copy where the stages can read it.
  template <class T>
  const T* place(const std::vector<T>& table) {
    return reinterpret_cast<const T*>(share(std::as_bytes(std::span{table})));
  }
};

/// The thread pool outlives the device.
using DeviceFactory = std::function<std::unique_ptr<Device>(const EngineOptions&, int streams, ThreadPool&)>;

}  // namespace ltemimo::chain
