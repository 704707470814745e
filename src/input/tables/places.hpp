#pragma once

// Places on Earth as people write them, and on the layout's plane.

#include "input/tables/table.hpp"
#include "network/deployment.hpp"
#include "scenario/geography.hpp"

namespace ltemimo {

enum class Axis { latitude, longitude };

/// Decimal degrees, or degrees, minutes and seconds, with a sign or a hemisphere: 48°51'24"N, W 122 25 9.5, 21E00'36".
/// Unset if it is none of those, or out of range.
[[nodiscard]] std::optional<double> parse_degrees(std::string_view text, Axis axis);

/// A latitude and then a longitude, as {longitude, latitude}. Unset unless it splits in exactly one way.
[[nodiscard]] std::optional<Point> parse_degree_pair(std::string_view text);

/// A title's `plain_name`, but a site list's names for a coordinate count as that.
[[nodiscard]] std::string place_title(std::string_view title);

/// From the columns x_m and y_m, or latitude and longitude. @throws InputError
[[nodiscard]] Point place_in(const TableRow& row, const LayoutSettings& layout);

}  // namespace ltemimo
