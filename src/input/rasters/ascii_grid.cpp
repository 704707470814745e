// Esri's ASCII grid: pairs of a key and a number, and then the values.

#include <fmt/format.h>

#include <cmath>
#include <ltemimo/errors.hpp>
#include <map>

#include "core/host/text.hpp"
#include "input/rasters/raster.hpp"
#include "input/tables/csv.hpp"

namespace ltemimo {

void read_ascii_grid(const std::filesystem::path& path, const RasterSink& sink) {
  const std::string text = read_text(path);
  const auto refuse = [&](const std::string& problem) {
    return InputError{fmt::format("{}: {}", path.string(), problem)};
  };
  const auto is_value = [](const std::string& word) { return word.empty() || word == "nan" || parse_number(word); };
  std::string_view rest = text;
  std::string word = lower_case(take_word(rest));
  std::map<std::string, std::optional<double>> header;
  for (; !is_value(word) && header.size() < 20; word = lower_case(take_word(rest)))
    header[word] = parse_number(std::string{take_word(rest)});
  const auto number = [&](const char* key, const char* other = "") {
    if (const auto value = header[key] ? header[key] : header[other]) return *value;
    throw refuse(fmt::format("has no number for {}. Give an ASCII grid with its whole header.", key));
  };
  const auto count = [&](const char* key) {
    const double value = number(key);
    if (value < 1 || value > 1e8 || value != std::floor(value))
      throw refuse(fmt::format("{} is {}. Give a count.", key, value));
    return static_cast<int>(value);
  };
  RasterFrame frame{.columns = count("ncols"),
                    .rows = count("nrows"),
                    .step_x = number("cellsize", "dx"),
                    .step_y = number("cellsize", "dy")};
  frame.west = number("xllcorner", "xllcenter") - (header["xllcorner"] ? 0 : frame.step_x / 2);
  frame.north =
      number("yllcorner", "yllcenter") - (header["yllcorner"] ? 0 : frame.step_y / 2) + frame.rows * frame.step_y;
  const std::optional<double> blank = header["nodata_value"];

  const PixelWindow window = sink.open(frame);
  for (int row = 0; row < frame.rows; ++row) {
    for (int column = 0; column < frame.columns; ++column, word = lower_case(take_word(rest))) {
      if (word.empty())
        throw refuse(fmt::format("ends in row {} of {}, so it looks cut off. Save it again.", row + 1, frame.rows));
      if (row < window.top || row >= window.bottom || column < window.left || column >= window.right || word == "nan")
        continue;
      const std::optional<double> value = parse_number(word);
      if (!value) throw refuse(fmt::format("row {} has {}. Use a number.", row + 1, in_quotes(word)));
      if (has_data(*value, blank.value_or(NAN))) sink.take(column, row, *value);
    }
  }
  if (!word.empty()) throw refuse("has more values than nrows times ncols. Correct the header.");
}

}  // namespace ltemimo
