// A link case from a TOML file.

#include <fmt/format.h>

#include <cmath>

#include "core/format_versions.hpp"
#include "core/host/text.hpp"
#include "input/document.hpp"
#include "input/link_requirements.hpp"
#include "link/case_fields.hpp"
#include "link/link_format.hpp"

namespace ltemimo {
namespace {

std::vector<double> read_snrs(const Document& document) {
  const toml::node* node = document.find("sweep.snr_db");
  if (node == nullptr)
    throw document.error("sweep", "sweep.snr_db is missing. Give a list, or { from = 0, to = 10, step = 1 }.");
  if (!node->is_table()) return read_list<double>(document, "sweep.snr_db", chain::snr_rule);

  document.refuse_unknown_keys("sweep.snr_db", {"from", "to", "step"});
  const FieldReader read{document, "sweep.snr_db."};
  std::optional<double> from;
  std::optional<double> to;
  double step = 1;
  read("from", from, chain::snr_rule);
  read("to", to, chain::snr_rule);
  read("step", step, Rule{0.001, 100});
  if (!from || !to || *to < *from)
    throw document.error("sweep.snr_db", "sweep.snr_db needs a from, and a to that is no lower.");
  std::vector<double> snr_db;
  // Rounded, so that 0.1 x 3 is written as 0.3.
  for (int i = 0; *from + i * step <= *to + 1e-9; ++i) snr_db.push_back(std::round((*from + i * step) * 1e6) / 1e6);
  return snr_db;
}

LinkCase read_case(const std::filesystem::path& path, const std::vector<std::string>& overrides) {
  const Document document{path, overrides};
  document.require_format(format_versions::link_case);
  LinkCase link_case{.name = path.stem()};
  std::vector<std::string> known{"format_version", "sweep.snr_db", "harq.redundancy_versions"};
  chain::visit_case(link_case,
                    [&](const std::string& key, const auto& /*value*/, const auto& /*rule*/) { known.push_back(key); });
  document.refuse_unknown_keys("", known);
  chain::visit_case(link_case, FieldReader{document});
  link_case.sweep.snr_db = read_snrs(document);
  if (document.find("harq.redundancy_versions") != nullptr)
    link_case.harq.redundancy_versions =
        read_list<int>(document, "harq.redundancy_versions", chain::redundancy_version_rule);
  try {
    std::ignore = chain::LinkFormat{link_case};
  } catch (const InputError& error) {
    throw document.error(error.key(), error.what());
  }
  return link_case;
}

}  // namespace

std::vector<LinkCase> load_link_cases(const std::filesystem::path& path, const std::vector<std::string>& overrides) {
  const std::string extension = lower_case(path.extension().string());
  if (extension != ".csv" && extension != ".tsv" && extension != ".txt") return {read_case(path, overrides)};
  if (!overrides.empty())
    throw InputError{
        fmt::format("{} cannot apply to the table {}. Change its columns.", in_quotes(overrides[0]), path.string())};
  return read_requirements(path);
}

}  // namespace ltemimo
