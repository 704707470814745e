#pragma once

// All that the command prints goes through these, so that no name in a file can drive the terminal.

#include <fmt/format.h>

#include "core/host/text.hpp"

namespace ltemimo::cli {

template <class... Args>
void say(std::FILE* stream, fmt::format_string<Args...> format, Args&&... args) {
  std::fputs(terminal_text(fmt::format(format, std::forward<Args>(args)...)).c_str(), stream);
}

template <class... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
  std::fputs(terminal_text(fmt::format(format, std::forward<Args>(args)...)).c_str(), stdout);
}

inline void print_warnings(std::span<const std::string> warnings) {
  std::fflush(stdout);
  for (const std::string& warning : warnings) say(stderr, "warning: {}\n", warning);
}

}  // namespace ltemimo::cli
