#pragma once

#include <ltemimo/scenario.hpp>
#include <string>
#include <vector>

namespace ltemimo {

struct Setting {
  std::string key;
  std::string value;  ///< In TOML.
};

/// Every setting that has a value, table by table. Cells and users are not settings.
[[nodiscard]] std::vector<Setting> list_settings(const Scenario& scenario);

}  // namespace ltemimo
