#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace ltemimo {

/// A whole file as UTF-8, without its byte-order mark. With no `encoding`, it is taken to be that already.
/// @throws InputError if it cannot be read, is not text, or is over 256 MiB.
[[nodiscard]] std::string read_text(const std::filesystem::path& path, const std::string& encoding = {});

/// Takes the first line from `text`, with its LF, CRLF or CR, and gives it without.
std::string_view take_line(std::string_view& text);

/// Takes the first word from `text`, with the white space before it. Empty at the end.
std::string_view take_word(std::string_view& text);

/// With U+FFFD for each byte that is not UTF-8.
[[nodiscard]] std::string to_valid_utf8(const std::string& text);

/// Any text, for an element or a quoted attribute of XML or HTML.
[[nodiscard]] std::string markup_text(const std::string& text);

/// With U+FFFD for each control character but a new line, since a terminal would obey them.
[[nodiscard]] std::string terminal_text(const std::string& text);

/// ASCII letters only.
[[nodiscard]] std::string lower_case(std::string_view text);

/// In lower case, without brackets, and with an underscore for each space or hyphen.
[[nodiscard]] std::string plain_name(std::string_view text);

/// A user's text for a message: quoted, on one line, and cut if it is long.
[[nodiscard]] std::string in_quotes(const std::string& text);

/// The candidate that `word` most likely stands for. There must be one.
[[nodiscard]] std::string nearest(std::string_view word, std::span<const std::string> candidates);

}  // namespace ltemimo
