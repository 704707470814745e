#pragma once

#include <istream>
#include <optional>
#include <set>
#include <string>

namespace ltemimo {

/// The core that has taken the most of the interrupts of these numbers, from a table like /proc/interrupts. Unset if
/// none has.
[[nodiscard]] std::optional<int> most_interrupted_core(std::istream& table, const std::set<std::string>& numbers);

/// Whether NVIDIA's driver gives its threads this name: "cuda-EvtHandlr", or "cuda" and 11 hexadecimal digits.
[[nodiscard]] bool is_driver_thread(const std::string& name);

}  // namespace ltemimo
