#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <ltemimo/errors.hpp>
#include <tuple>

#include "core/host/text.hpp"

namespace ltemimo {

/// "1,234" m is a metre or a kilometre. Other numbers in the file settle which mark is the decimal one.
class DecimalMarks {
 public:
  void see(const std::string& text, int line, bool may_be_thousands) {
    const std::size_t position = text.find_first_of(".,");
    if (position == std::string::npos) return;
    Mark& mark = text[position] == ',' ? comma_ : point_;
    const std::size_t first_digit = text.find_first_not_of("+-");
    if (mark.first_line == 0) std::tie(mark.first_line, mark.first_text) = std::tie(line, text);
    if (!may_be_thousands || text.size() - position != 4 || position - first_digit > 3 || text[first_digit] == '0') {
      mark.is_decimal = true;
    } else if (mark.doubtful_line == 0) {
      std::tie(mark.doubtful_line, mark.doubtful_text) = std::tie(line, text);
    }
  }

  /// Semicolons are the delimiter where a point separates thousands, so there a point too needs a witness.
  void check(const std::filesystem::path& path, char delimiter) const {
    if (delimiter == ',' && point_.is_decimal && comma_.is_decimal) {
      throw InputError{fmt::format(
          "{}:{}: {} has a comma where other numbers have a point, so it may be two values. Give one in each row.",
          path.string(), comma_.first_line, in_quotes(comma_.first_text))};
    }
    const bool point_in_doubt =
        comma_.is_decimal || (delimiter == ';' && !point_.is_decimal && comma_.doubtful_line == 0);
    const Mark& suspect = point_in_doubt ? point_ : comma_;
    if (suspect.doubtful_line == 0) return;
    throw InputError{
        fmt::format("{}:{}: {} may have a thousands separator or three decimals. Save numbers with no thousands "
                    "separator, and with more or fewer than three decimals.",
                    path.string(), suspect.doubtful_line, in_quotes(suspect.doubtful_text))};
  }

 private:
  struct Mark {
    bool is_decimal = false;
    int doubtful_line = 0;
    std::string doubtful_text;
    int first_line = 0;
    std::string first_text;
  };
  Mark comma_;
  Mark point_;
};

}  // namespace ltemimo
