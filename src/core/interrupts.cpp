#include "core/interrupts.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <sstream>
#include <string>

namespace ltemimo {

std::optional<int> most_interrupted_core(std::istream& table, std::string_view driver) {
  std::string line;
  std::getline(table, line);
  std::istringstream titles{line};  // Such as "CPU0 CPU2": those that are online.
  std::map<int, std::uint64_t> counts;
  for (int core = 0; titles.ignore(std::ssize(line), 'U') >> core;) counts[core] = 0;
  while (std::getline(table, line)) {
    if (!line.ends_with(driver)) continue;
    std::istringstream row{line.substr(line.find(':') + 1)};
    for (auto& [core, sum] : counts) {
      if (std::uint64_t count = 0; row >> count) sum += count;
    }
  }
  const auto most = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return most != counts.end() && most->second > 0 ? std::optional{most->first} : std::nullopt;
}

}  // namespace ltemimo
