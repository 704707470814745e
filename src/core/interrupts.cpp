#include "core/interrupts.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <sstream>
#include <string>

namespace ltemimo {

std::optional<int> most_interrupted_core(std::istream& table, const std::set<std::string>& numbers) {
  std::string line;
  std::getline(table, line);
  std::istringstream titles{line};  // Such as "CPU0 CPU2": those that are online.
  std::map<int, std::uint64_t> counts;
  for (int core = 0; titles.ignore(std::ssize(line), 'U') >> core;) counts[core] = 0;
  while (std::getline(table, line)) {
    std::istringstream row{line};
    if (std::string number; !std::getline(row >> std::ws, number, ':') || !numbers.contains(number)) continue;
    for (auto& [core, sum] : counts) {
      if (std::uint64_t count = 0; row >> count) sum += count;
    }
  }
  const auto most = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return most != counts.end() && most->second > 0 ? std::optional{most->first} : std::nullopt;
}

bool is_driver_thread(const std::string& name) {
  return name == "cuda-EvtHandlr" || (name.size() == 15 && name.starts_with("cuda") &&
                                      name.find_first_not_of("0123456789abcdef", 4) == std::string::npos);
}

}  // namespace ltemimo
