// A libcuda whose every call fails with the error that the variable STAND_IN_ERROR gives.

#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace {

int fail() {
  const char* error = std::getenv("STAND_IN_ERROR");
  return error == nullptr ? 999 : std::atoi(error);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): these are the driver's names.
extern "C" {

int cuInit(unsigned /*flags*/) { return fail(); }

int cuDriverGetVersion(int* version) {
  const char* given = std::getenv("STAND_IN_VERSION");
  *version = given == nullptr ? 99'000 : std::atoi(given);
  return 0;
}

int cuGetProcAddress_v2(const char* symbol, void** function, int /*version*/, std::uint64_t /*flags*/, int* status) {
  const std::string_view name = symbol;
  *function = name == "cuGetProcAddress"     ? reinterpret_cast<void*>(&cuGetProcAddress_v2)
              : name == "cuDriverGetVersion" ? reinterpret_cast<void*>(&cuDriverGetVersion)
                                             : reinterpret_cast<void*>(&fail);
  if (status != nullptr) *status = 0;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
