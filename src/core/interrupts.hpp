#pragma once

#include <istream>
#include <optional>
#include <string_view>

namespace ltemimo {

/// The core that has taken the most interrupts for `driver`, from a table like /proc/interrupts. Unset if none has.
[[nodiscard]] std::optional<int> most_interrupted_core(std::istream& table, std::string_view driver);

}  // namespace ltemimo
