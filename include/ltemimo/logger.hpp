#pragma once

#include <memory>

namespace spdlog {
class logger;
}

#pragma GCC visibility push(default)
namespace ltemimo {

/// Sends the library's log to `replacement`, for the whole process. The default, which a null pointer restores,
/// discards everything. Thread-safe; give a logger with `_mt` sinks if simulations run on several threads.
void set_logger(std::shared_ptr<spdlog::logger> replacement);

/// The logger in use; never null.
[[nodiscard]] std::shared_ptr<spdlog::logger> logger();

}  // namespace ltemimo
#pragma GCC visibility pop
