#pragma once

#include "input/sites/site_groups.hpp"

namespace ltemimo {

/// All that was done to a site list.
struct SiteImport {
  SiteHeader header;
  SiteRows rows;
  Grouping grouping;
  std::vector<std::pair<int, int>> merged;
  int whole_sites = 0;  ///< Rows that took the layout's sectors.
};

/// Adds the notes and the skipped rows.
void report_on_sites(const SiteSource& source, const SiteImport& list, const Scenario& scenario, LoadReport& report);

}  // namespace ltemimo
