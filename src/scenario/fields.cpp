#include "scenario/fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

namespace ltemimo {
namespace {

std::string alternatives(std::vector<std::string> words) {
  const std::string last = words.back();
  words.pop_back();
  return fmt::format("{} or {}", fmt::join(words, ", "), last);
}

}  // namespace

bool Rule::allows(double value) const {
  if (!choices.empty()) return std::ranges::find(choices, value) != choices.end();
  return (value >= low && value <= high) || (or_all && value == all_links);
}

std::string Rule::describe() const {
  if (choices.empty()) return fmt::format("a number from {} to {}{}", low, high, or_all ? ", or \"all\"" : "");
  std::vector<std::string> words;
  for (const double choice : choices) words.push_back(fmt::to_string(choice));
  return alternatives(words);
}

std::string describe(Names names) {
  std::vector<std::string> words;
  for (const std::string_view name : names) words.push_back(fmt::format("\"{}\"", name));
  return alternatives(words);
}

}  // namespace ltemimo
