#pragma once

// Ranges for Nsight, in the domain "ltemimo". With no tool attached, each call is a test of a null pointer.

#include <nvtx3/nvToolsExt.h>

#include <string>

namespace ltemimo::cuda {

inline nvtxDomainHandle_t nvtx_domain() {
  static auto* const domain = nvtxDomainCreateA("ltemimo");
  return domain;
}

/// The payload is the stream's index in its pool.
inline nvtxEventAttributes_t nvtx_event(const std::string& name, int stream) {
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = sizeof event;
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = name.c_str();
  event.payloadType = NVTX_PAYLOAD_TYPE_INT64;
  event.payload.llValue = stream;
  return event;
}

/// A range on the calling thread, for as long as it lives.
class NvtxScope {
 public:
  NvtxScope(const std::string& name, int stream) {
    const nvtxEventAttributes_t event = nvtx_event(name, stream);
    nvtxDomainRangePushEx(nvtx_domain(), &event);
  }
  NvtxScope(const NvtxScope&) = delete;
  NvtxScope& operator=(const NvtxScope&) = delete;
  ~NvtxScope() { nvtxDomainRangePop(nvtx_domain()); }
};

}  // namespace ltemimo::cuda
