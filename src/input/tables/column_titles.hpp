#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ltemimo {

/// What a site list's columns can mean: the keys of `[[cell]]`, and other ways to give a place, height or power.
[[nodiscard]] const std::vector<std::string>& column_meanings();

struct Recognised {
  std::string meaning;
  int rank;  ///< 0 for the meaning's own name. Among several columns, the lowest counts.
};

/// What a title commonly means, whatever its case, spaces, signs and brackets.
[[nodiscard]] std::optional<Recognised> recognise_title(std::string_view title);

/// Such as "power", which may be in dBm, dBW or watts.
[[nodiscard]] bool is_power_without_unit(std::string_view title);

}  // namespace ltemimo
