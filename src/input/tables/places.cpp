#include "input/tables/places.hpp"

#include <algorithm>

#include "input/tables/column_titles.hpp"

namespace ltemimo {
namespace {

constexpr std::size_t longest_place = 100;

/// How many bytes at the start of `text` are a mark between degrees, minutes and seconds.
std::size_t mark_length(std::string_view text) {
  for (const std::string_view mark : {" ", ":", "'", "\"", "°", "º", "′", "″", "’", "”"}) {
    if (text.starts_with(mark)) return mark.size();
  }
  return 0;
}

std::optional<double> parse_sexagesimal(std::string_view text, std::string_view hemispheres) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  int sign = text.starts_with('-') ? -1 : text.starts_with('+') ? 1 : 0;
  text.remove_prefix(sign == 0 ? 0 : 1);
  double seconds = 0;
  int parts = 0;
  bool may_go_on = true;
  while (!text.empty()) {
    std::size_t length = mark_length(text);
    if (const std::size_t side = hemispheres.find(text.front()); side != std::string_view::npos && sign == 0) {
      sign = side % 2 == 0 ? 1 : -1;
      length = 1;
    } else if (length == 0) {
      const std::string digits{text.substr(0, text.find_first_not_of("0123456789.,"))};
      const std::optional<double> part = parse_number(digits);
      if (!part || !may_go_on || (parts > 0 && *part >= 60) || digits.ends_with(',') || digits.starts_with(','))
        return std::nullopt;
      seconds += *part * std::array{3600, 60, 1}[parts];
      may_go_on = ++parts < 3 && digits.find_first_of(".,") == std::string::npos;
      length = digits.size();
    }
    text.remove_prefix(length);
  }
  return parts == 0 ? std::nullopt : std::optional{(sign < 0 ? -seconds : seconds) / 3600};
}

}  // namespace

std::optional<double> parse_degrees(std::string_view text, Axis axis) {
  if (text.size() > longest_place) return std::nullopt;
  const bool latitude = axis == Axis::latitude;
  // In 21E00 the letter is a hemisphere, and no exponent.
  std::optional<double> deg = parse_sexagesimal(text, latitude ? "NSns" : "EWew");
  if (const std::optional<double> plain = parse_number(std::string{text});
      plain && (!deg || text.find_first_of("Ee") == std::string_view::npos))
    deg = plain;
  return deg && (latitude ? rules::latitude_deg : rules::longitude_deg).allows(*deg) ? deg : std::nullopt;
}

std::optional<Point> parse_degree_pair(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  std::optional<Point> found;
  for (std::size_t i = text.find_first_of(",; "); i < std::min(text.size(), longest_place);
       i = text.find_first_of(",; ", i + 1)) {
    std::string_view rest = text.substr(i + 1);
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    const std::string_view first = text.substr(0, i);
    const auto latitude = parse_degrees(first.substr(0, first.find_last_not_of(' ') + 1), Axis::latitude);
    const auto longitude = parse_degrees(rest, Axis::longitude);
    if (!latitude || !longitude || first.ends_with(',')) continue;
    if (found && (found->x != *longitude || found->y != *latitude)) return std::nullopt;
    found = {*longitude, *latitude};
  }
  return found;
}

std::string place_title(std::string_view title) {
  const std::string meaning = recognise_title(title).value_or(Recognised{}).meaning;
  return meaning == "x_m" || meaning == "y_m" || meaning == "latitude" || meaning == "longitude" ? meaning
                                                                                                 : plain_name(title);
}

Point place_in(const TableRow& row, const LayoutSettings& layout) {
  if (row.has("x_m") && !(row.has("latitude") && layout.origin_latitude_deg))
    return {row.number<double>("x_m", rules::coordinate_m), row.number<double>("y_m", rules::coordinate_m)};
  if (!layout.origin_latitude_deg || !layout.origin_longitude_deg) {
    throw row.error(
        "the place is in degrees, but the network is not. Give x_m and y_m, or set layout.origin_latitude_deg and "
        "layout.origin_longitude_deg.");
  }
  return to_metres(layout, {row.number<double>("longitude", rules::longitude_deg),
                            row.number<double>("latitude", rules::latitude_deg)});
}

}  // namespace ltemimo
