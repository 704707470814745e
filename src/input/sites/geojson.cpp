#include "input/sites/geojson.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/host/text.hpp"
#include "input/tables/column_titles.hpp"
#include "scenario/projections.hpp"

namespace ltemimo {
namespace {

/// Null if there is none.
const nlohmann::json& member(const nlohmann::json& object, const char* key) {
  static const nlohmann::json none;
  return object.is_object() && object.contains(key) ? object[key] : none;
}

std::string scalar_text(const nlohmann::json& value) {
  return value.is_string() ? value.get<std::string>() : value.is_number() || value.is_boolean() ? value.dump() : "";
}

std::optional<int> projection_of(const SiteSource& source, const nlohmann::json& root, std::optional<int> stated) {
  const std::string name = scalar_text(member(member(member(root, "crs"), "properties"), "name"));
  const auto code = static_cast<int>(std::clamp(parse_number(name.substr(name.rfind(':') + 1)).value_or(0), 0.0, 1e6));
  if (name.empty() || name.ends_with("CRS84") || epsg_is_degrees(code)) return std::nullopt;
  if (stated ? code == stated : epsg_is_metres(code)) return code;
  throw source.error(
      0,
      fmt::format("its crs is {}. Save it in EPSG:4326; or if that is in metres on the ground, set layout.epsg to it.",
                  in_quotes(name)));
}

std::vector<std::string> place_of(const nlohmann::json& geometry) {
  const nlohmann::json* place = &member(geometry, "coordinates");
  if (member(geometry, "type") == "MultiPoint" && place->is_array() && place->size() == 1) place = &place->front();
  if (!place->is_array() || place->size() < 2) return {"", ""};
  return {scalar_text((*place)[0]), scalar_text((*place)[1])};
}

/// The geometry counts, and not a property that repeats it.
bool repeats_place(const std::string& title) {
  const std::string meaning = recognise_title(title).value_or(Recognised{}).meaning;
  return meaning.starts_with("latitude") || meaning.starts_with("longitude") || meaning == "x_m" || meaning == "y_m";
}

}  // namespace

bool is_json(std::string_view text) { return take_word(text).starts_with('{'); }

FeatureTable read_features(const SiteSource& source, std::string_view text, std::optional<int> epsg) {
  nlohmann::json root;
  try {
    root = nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    throw source.error(0,
                       fmt::format("is not valid JSON: {}.", to_valid_utf8(std::string{error.what()}.substr(0, 200))));
  }
  std::vector<const nlohmann::json*> features;
  if (member(root, "type") == "Feature") features.push_back(&root);
  if (member(root, "features").is_array()) {
    for (const nlohmann::json& feature : member(root, "features")) features.push_back(&feature);
  }
  if (features.empty()) throw source.error(0, "has no features. Give a GeoJSON FeatureCollection of points.");

  FeatureTable table{{}, {}, projection_of(source, root, epsg)};
  std::vector<std::string>& titles = table.header.fields;
  titles = {table.epsg ? "x_m" : "longitude", table.epsg ? "y_m" : "latitude"};
  std::map<std::string, std::size_t> column_of;
  std::size_t fields = 0;
  for (const nlohmann::json* feature : features) {
    CsvRow& row = table.rows.emplace_back(
        CsvRow{static_cast<int>(table.rows.size()) + 1, place_of(member(*feature, "geometry"))});
    const nlohmann::json& properties = member(*feature, "properties");
    if (!properties.is_object()) continue;
    for (const auto& [title, value] : properties.items()) {
      if (repeats_place(title)) continue;
      const auto [entry, is_new] = column_of.try_emplace(title, titles.size());
      if (is_new) titles.push_back(title);
      row.fields.resize(titles.size());
      row.fields[entry->second] = value.is_structured() ? "[several values]" : scalar_text(value);
    }
    constexpr std::size_t most_fields = 20'000'000;
    if ((fields += row.fields.size()) > most_fields)
      throw source.error(row.line,
                         "there are too many features and properties. Cut the file down to those of interest.");
  }
  return table;
}

}  // namespace ltemimo
