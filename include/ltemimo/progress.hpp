#pragma once

#include <cstdint>

#pragma GCC visibility push(default)
namespace ltemimo {

/// What an `on_progress` is told. Its options say what is counted. If it returns false, the work stops early.
struct Progress {
  std::int64_t done = 0;
  std::int64_t total = 0;
};

}  // namespace ltemimo
#pragma GCC visibility pop
