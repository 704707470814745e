#include "input/tables/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace ltemimo {

InputError TableRow::error(const std::string& problem) const {
  return InputError{fmt::format("{}:{}: {}", path_.string(), row_.line, problem)};
}

InputError TableRow::wrong(const char* title, const std::string& wanted) const {
  if (!has(title)) return error(fmt::format("this row needs a column {}, which the header lacks. Add it.", title));
  return error(fmt::format("{} is {}. Use {}.", title, text(title).empty() ? "empty" : in_quotes(text(title)), wanted));
}

bool TableRow::has(const char* title) const { return std::ranges::count(header_.fields, title) > 0; }

std::string TableRow::text(const char* title) const {
  const auto column = static_cast<std::size_t>(std::ranges::find(header_.fields, title) - header_.fields.begin());
  return column < std::min(header_.fields.size(), row_.fields.size()) ? row_.fields[column] : "";
}

int TableRow::choice(const char* title, Names names) const {
  const auto found = std::ranges::find(names, plain_name(text(title)));
  if (found == names.end()) throw wrong(title, describe(names));
  return static_cast<int>(found - names.begin());
}

std::optional<double> TableRow::read(const char* title, const Rule& rule) const {
  const std::string field = text(title);
  if (field.empty() || lower_case(field) == "n/a") return std::nullopt;
  const std::optional<double> value = parse_number(field);
  if (!value || !rule.allows(*value)) throw wrong(title, rule.describe());
  marks_.see(field, row_.line, rule.high > 1000);
  return value;
}

void for_each_table_row(const std::filesystem::path& path, const TableFormat& format,
                        const std::function<void(const TableRow&)>& use) {
  const std::string text = read_text(path);
  const auto refuse = [&](int line, const std::string& problem) {
    return InputError{fmt::format("{}:{}: {}", path.string(), line, problem)};
  };
  for (const char delimiter : {',', ';', '\t'}) {
    CsvRow header;
    DecimalMarks marks;
    int rows = 0;
    const auto try_as_header = [&](CsvRow row) {
      std::ranges::transform(row.fields, row.fields.begin(), format.title_of);
      const auto has_one = [&](const auto& titles) {
        return std::ranges::find_first_of(row.fields, titles) != row.fields.end();
      };
      if (!std::ranges::all_of(format.columns, has_one)) return;
      for (const std::string& title : row.fields) {
        if (!title.empty() && std::ranges::count(row.fields, title) > 1)
          throw refuse(row.line, fmt::format("several columns are called {}. Rename all but one.", in_quotes(title)));
      }
      header = std::move(row);
    };
    const std::optional<int> open_quote = for_each_row(text, delimiter, [&](const CsvRow& row) {
      if (header.fields.empty()) {
        constexpr int most_title_lines = 100;
        try_as_header(row);
        return !header.fields.empty() || row.line < most_title_lines;
      }
      if (row.fields.size() > header.fields.size() || row.written_fields < header.fields.size()) {
        throw refuse(row.line,
                     fmt::format("this row has {} fields, and the header {}. Complete it, and quote any field "
                                 "that holds the delimiter.",
                                 row.written_fields, header.fields.size()));
      }
      if (++rows > format.most_rows)
        throw refuse(row.line, fmt::format("there are over {} rows. Split the table.", format.most_rows));
      use({path, header, row, marks});
      return true;
    });
    if (header.fields.empty()) continue;
    if (open_quote) throw refuse(*open_quote, "a quote is never closed. Close it, or remove it.");
    if (rows == 0) throw refuse(header.line, "the header has no rows under it. Add some.");
    return marks.check(path, delimiter);
  }
  std::vector<std::string> wanted;
  for (const auto& titles : format.columns) wanted.push_back(fmt::to_string(fmt::join(titles, " or ")));
  throw refuse(1,
               fmt::format("no header has the columns {}. {} lists them.", fmt::join(wanted, ", and "), format.manual));
}

}  // namespace ltemimo
