#include "core/host/text.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <fstream>
#include <ltemimo/errors.hpp>
#include <nlohmann/json.hpp>
#include <numeric>
#include <optional>
#include <vector>

namespace ltemimo {
namespace {

constexpr std::size_t longest_quote = 80;

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Levenshtein's.
int edit_distance(std::string_view a, std::string_view b) {
  std::vector<int> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    int diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == b[i - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

std::optional<std::string> to_utf8(std::string text, const std::string& encoding) {
  const iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string converted(4 * text.size(), '\0');
  char* from = text.data();
  char* to = converted.data();
  std::size_t unread = text.size();
  std::size_t room = converted.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  converted.resize(converted.size() - room);
  return unread == 0 ? std::optional{std::move(converted)} : std::nullopt;
}

}  // namespace

std::string read_text(const std::filesystem::path& path, const std::string& encoding) {
  constexpr std::uintmax_t max_mib = 256;
  const auto refuse = [&](const std::string& problem) {
    return InputError{fmt::format("{}: {}", path.string(), problem)};
  };
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(path, error);
  if (error) throw refuse(fmt::format("cannot be read ({}). Give the path of a file.", error.message()));
  if (bytes > max_mib << 20)
    throw refuse(
        fmt::format("has {} MiB, and the limit is {}. Cut it down to the area of interest.", bytes >> 20, max_mib));

  std::string text(bytes, '\0');
  if (!std::ifstream{path, std::ios::binary}.read(text.data(), std::ssize(text)))
    throw refuse("cannot be read. Check its permissions.");
  if (!encoding.empty()) {
    std::optional<std::string> converted = to_utf8(std::move(text), encoding);
    if (!converted)
      throw refuse(fmt::format("cannot be read as {}. Name its encoding as iconv does.", in_quotes(encoding)));
    text = std::move(*converted);
  }
  if (text.find('\0') != std::string::npos)
    throw refuse("is UTF-16, a workbook or another binary file. Save it as UTF-8 text.");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

std::string_view take_line(std::string_view& text) {
  const auto* end = std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; });
  const std::string_view line{text.begin(), end};
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
  return line;
}

std::string_view take_word(std::string_view& text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  const auto* first = std::ranges::find_if_not(text, is_space);
  const std::string_view word{first, std::find_if(first, text.end(), is_space)};
  text = {word.end(), text.end()};
  return word;
}

std::string to_valid_utf8(const std::string& text) {
  return nlohmann::json::parse(json_string(text)).get<std::string>();
}

std::string markup_text(const std::string& text) {
  std::string escaped;
  for (const char c : to_valid_utf8(text)) {
    if (std::string_view{"<>&\""}.find(c) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;  // XML 1.0 cannot hold the others.
    }
    if (escaped.ends_with("\uFFFE") || escaped.ends_with("\uFFFF")) escaped.back() = '\xBD';  // Nor these: U+FFFD.
  }
  return escaped;
}

std::string terminal_text(const std::string& text) {
  std::string shown;
  for (const char c : to_valid_utf8(text)) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_c1 = shown.ends_with('\xC2') && byte < 0xA0;
    if (is_c1) shown.pop_back();
    is_c1 || byte == 0x7F || (byte < ' ' && c != '\n') ? shown += "\uFFFD" : shown += c;
  }
  return shown;
}

std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string plain_name(std::string_view text) {
  std::string name = lower_case(text);
  std::erase_if(name, [](char c) { return c == '(' || c == ')' || c == '[' || c == ']'; });
  std::ranges::replace_if(
      name, [](char c) { return c == ' ' || c == '-'; }, '_');
  return name;
}

std::string in_quotes(const std::string& text) {
  return json_string(text.size() > longest_quote ? text.substr(0, longest_quote) + "..." : text);
}

std::string nearest(std::string_view word, std::span<const std::string> candidates) {
  // The commonest slips are a key in the wrong table and a missing unit, so the last part of a key counts on its own,
  // and a candidate that merely goes on is close.
  const std::string whole = lower_case(word.substr(0, longest_quote));
  const auto last_part = [](std::string_view key) { return key.substr(key.rfind('.') + 1); };
  const auto distance = [&](const std::string& candidate) {
    const std::string other = lower_case(candidate.substr(0, longest_quote));
    const int in_full = other.starts_with(whole) ? 1 : edit_distance(whole, other);
    const int in_part =
        last_part(other).starts_with(last_part(whole)) ? 1 : edit_distance(last_part(whole), last_part(other));
    return std::pair{std::min(in_full, in_part + 2), edit_distance(whole, other)};
  };
  return *std::ranges::min_element(candidates, {}, distance);
}

}  // namespace ltemimo
