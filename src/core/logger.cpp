#include <spdlog/logger.h>

#include <ltemimo/logger.hpp>
#include <mutex>
#include <utility>

namespace ltemimo {
namespace {

struct CurrentLogger {
  std::mutex mutex;
  std::shared_ptr<spdlog::logger> logger;
};

/// Never destroyed, so that a host's static objects can still log while they are torn down.
CurrentLogger& current() {
  static auto* const instance = new CurrentLogger;
  return *instance;
}

}  // namespace

void set_logger(std::shared_ptr<spdlog::logger> replacement) {
  const std::scoped_lock lock{current().mutex};
  current().logger = std::move(replacement);
}

std::shared_ptr<spdlog::logger> logger() {
  const std::scoped_lock lock{current().mutex};
  if (!current().logger) current().logger = std::make_shared<spdlog::logger>("ltemimo");
  return current().logger;
}

}  // namespace ltemimo
