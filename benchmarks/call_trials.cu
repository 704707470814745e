// Usage: call_trials >>DIR/stalls.tsv, once for each process of a recording. `detector_rates DIR` judges the result.
// Stalls each call that the tour makes by 50 us, one after another: the runtime's and the driver's through CUPTI, and a
// library's by standing in for its symbol. A line has the stalled call, a row of a visit that makes it, and that row's
// time in us.

#include <cupti.h>

#include <cstdio>
#include <set>

#include "cuda/probes/calls/visits.cuh"

namespace {

calls::Tour tour;
const calls::Visit* visiting = nullptr;
const std::thread::id main_thread = std::this_thread::get_id();

struct Target {
  std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> ids;
  std::set<const calls::Visit*> visits;
  std::map<std::string, double> call_us;
};
std::map<std::string, Target> targets;
std::string stalled;  // Empty while the targets are being found.

void stall() {
  for (const calls::Clock::time_point start = calls::Clock::now(); calls::microseconds_since(start) < 50;) {
  }
}

std::string plain(const std::string& name) { return name.substr(0, name.find_first_of("_,")); }

void on_call(void* /*data*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* details) {
  const auto& call = *static_cast<const CUpti_CallbackData*>(details);
  if (call.callbackSite != CUPTI_API_ENTER) return;
  if (!stalled.empty()) return stall();
  if (std::this_thread::get_id() != main_thread || tour.current == nullptr || visiting == nullptr) return;
  Target& target = targets[plain(call.functionName)];
  target.ids.insert({domain, id});
  target.visits.insert(visiting);
}

/// Has room for the arguments of any of the libraries' calls, which it passes on as they lie in registers and stack.
template <class... Words>
struct StandIn {
  static inline void* real = nullptr;
  static int call(double a, double b, Words... words) {
    stall();
    return reinterpret_cast<int (*)(double, double, Words...)>(real)(a, b, words...);
  }
};
using W = long;
using LibraryCall = StandIn<W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W>;

}  // namespace

extern "C" void* __real_dlsym(void* library, const char* name);
extern "C" void* __wrap_dlsym(void* library, const char* name) {
  void* symbol = __real_dlsym(library, name);
  if (plain(name) != stalled || !targets[stalled].ids.empty()) return symbol;
  LibraryCall::real = symbol;
  return reinterpret_cast<void*>(&LibraryCall::call);
}

int main() try {
  CUpti_SubscriberHandle subscriber = nullptr;
  if (cudaFree(nullptr) != cudaSuccess || cuptiSubscribe(&subscriber, on_call, nullptr) != CUPTI_SUCCESS) return 77;
  const auto report_all = [&](bool on) {
    for (const CUpti_CallbackDomain domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API})
      cuptiEnableDomain(on, subscriber, domain);
  };
  for (const calls::Visit& visit : calls::visits) {
    if (visit.kind == calls::Visit::once) continue;
    tour.make(visit);
    // What only a first round calls is no part of any row.
    tour.call_us.clear();
    visiting = &visit;
    report_all(true);
    tour.make(visit);
    report_all(false);
    for (const char* unstalled : {"baseline", "none"}) targets[unstalled].visits.insert(&visit);
    for (const auto& row : tour.call_us) targets[plain(row.first)].visits.insert(&visit);
  }
  for (int pass = 0; pass < calls::Tour::passes; ++pass) {
    for (auto& [name, target] : targets) {
      stalled = name;
      tour.call_us = target.call_us;
      for (const auto& [domain, id] : target.ids) cuptiEnableCallback(1, subscriber, domain, id);
      for (const calls::Visit* visit : target.visits) {
        tour.visit_us_left[visit->round] = 1e6;
        tour.make(*visit);
      }
      for (const auto& [domain, id] : target.ids) cuptiEnableCallback(0, subscriber, domain, id);
      target.call_us = tour.call_us;
    }
  }
  for (const auto& [name, target] : targets) {
    for (const auto& [row, us] : target.call_us) std::printf("%s\t%s\t%.4g\n", name.c_str(), row.c_str(), us);
  }
  for (const calls::Failure& failure : tour.failures)
    std::fprintf(stderr, "%s fails with %s\n", failure.row.c_str(), failure.error.c_str());
} catch (const calls::WrongResult& wrong) {
  std::fprintf(stderr, "%s\n", wrong.what.c_str());
  return 1;
}
