#pragma once

#include "input/sites/site_header.hpp"

namespace ltemimo {

/// GeoJSON as a table: the place of each feature, and then its properties. Only a point has a place.
struct FeatureTable {
  CsvRow header;
  std::vector<CsvRow> rows;
  std::optional<int> epsg;  ///< If the places are projected, as files from before RFC 7946 may say.
};

[[nodiscard]] bool is_json(std::string_view text);

/// `epsg` is what the scenario says. @throws InputError
[[nodiscard]] FeatureTable read_features(const SiteSource& source, std::string_view text, std::optional<int> epsg);

}  // namespace ltemimo
