// Measures the card itself.

#include "cuda/probes/reproducer/verdict.cuh"
// It needs `require`.
#include "cuda/probes/controls.cuh"

int main() {
  print_gpu();
  const Figures figures = controls::Bench{}.measure();
  for (const auto& [name, value] : figures) std::printf("%-32s%10.4g\n", name.c_str(), value);
  return conclude(figures);
}
