#pragma once

#include <cstdint>

namespace ltemimo {

/// What an `on_progress` is told. Its options say what is counted. If it returns false, the work stops early.
struct Progress {
  std::int64_t done = 0;
  std::int64_t total = 0;
};

}  // namespace ltemimo
