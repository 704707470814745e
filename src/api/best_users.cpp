#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <ltemimo/scheduler.hpp>

#include "core/require_range.hpp"

namespace ltemimo {

void choose_best_users(const NetworkOpportunity& opportunity, std::span<const double> scores,
                       std::span<std::int32_t> user) {
  const std::size_t units = opportunity.units;
  const std::size_t rows = std::size_t{1} * opportunity.entries * opportunity.users;
  const auto require_size = [](const char* what, std::size_t size, std::size_t wanted) {
    if (size != wanted) throw InputError{fmt::format("There are {} {}. Give {}.", size, what, wanted)};
  };
  require_size("scores", scores.size(), rows * units);
  require_size("values of bits", opportunity.bits.size(), rows * units);
  require_size("users' cells", opportunity.cell.size(), rows);
  require_size("units to give out", user.size(), units * opportunity.entries * opportunity.cells);
  std::ranges::fill(user, -1);
  std::vector<double> best(user.size(), std::numeric_limits<double>::lowest());
  for (std::size_t row = 0; row < rows; ++row) {
    if (opportunity.cell[row] < 0) continue;
    require_range("A user's cell", opportunity.cell[row], 0, opportunity.cells - 1);
    const std::size_t first = (row / opportunity.users * opportunity.cells + opportunity.cell[row]) * units;
    const auto number = static_cast<std::int32_t>(row % opportunity.users);
    for (std::size_t unit = 0; unit < units; ++unit) {
      const double score = scores[row * units + unit];
      const bool wins = opportunity.bits[row * units + unit] > 0 && score >= best[first + unit];
      best[first + unit] = wins ? score : best[first + unit];
      user[first + unit] = wins ? number : user[first + unit];
    }
  }
}

}  // namespace ltemimo
