#pragma once

#include <fmt/format.h>

#include <ltemimo/errors.hpp>
#include <type_traits>

namespace ltemimo {

/// @throws InputError unless `low` <= `value` <= `high`.
template <class Number>
void require_range(const char* option, Number value, std::type_identity_t<Number> low,
                   std::type_identity_t<Number> high) {
  if (value >= low && value <= high) return;
  throw InputError{fmt::format("{} is {}. Use a number from {} to {}.", option, value, low, high)};
}

}  // namespace ltemimo
