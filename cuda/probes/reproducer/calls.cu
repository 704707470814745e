// Times CUDA's start, and then each of its calls.

#include <atomic>

#include "cuda/probes/calls/visits.cuh"
#include "cuda/probes/reproducer/verdict.cuh"

std::atomic<long> steps{0};

void watch_for_hang() {
  for (long seen = -1; seen != steps;) {
    seen = steps;
    std::this_thread::sleep_for(std::chrono::seconds{25});
  }
  reproduced("a call has not returned.");
}

int main() {
  std::thread{watch_for_hang}.detach();
  Figures figures;
  const auto time = [&](const char* key, const auto& step) {
    const calls::Clock::time_point start = calls::Clock::now();
    step();
    figures[key] = calls::microseconds_since(start) / 1000;
  };
  calls::Tour tour;
  tour.announce = [](const std::string&) { ++steps; };
  time("driver_ms", print_gpu);
  time("context_ms", [] { require(cudaFree(nullptr), "creating a context"); });
  time("first_job_ms", [&] {
    tour.make({"the first job", [](calls::Tour& own) { calls::launches(own); }, calls::Visit::once});
  });
  try {
    calls::make_all_visits(tour);
  } catch (const calls::WrongResult& wrong) {
    reproduced(wrong.what);
  }
  figures.insert(tour.call_us.begin(), tour.call_us.end());
  figures.insert(tour.figures.begin(), tour.figures.end());
  std::printf("A call's time is in us.\n");
  for (const auto& [name, value] : figures) std::printf("%-56s%10.4g\n", name.c_str(), value);
  for (const calls::Failure& failure : tour.failures) {
    if (failure.row == figure) reproduced(failure.row + " fails with " + failure.error + ".");
  }
  require(cudaDeviceSynchronize(), "making the calls");
  return conclude(figures);
}
