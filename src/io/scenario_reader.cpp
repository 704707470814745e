#include <fmt/format.h>

#include <ltemimo/files.hpp>

#include "io/document.hpp"
#include "io/scenario_writer.hpp"
#include "io/text.hpp"

namespace ltemimo {
namespace {

/// A visitor that collects keys.
auto append_to(std::vector<std::string>& keys) {
  return [&keys](const std::string& key, const auto& /*value*/, const auto& /*rule*/) { keys.push_back(key); };
}

template <class Spec>
std::vector<Spec> read_entries(const Document& document, const std::string& name) {
  const toml::node* node = document.find(name);
  if (node == nullptr) return {};
  const toml::array* list = node->as_array();
  if (list == nullptr || !(list->empty() || list->is_array_of_tables())) {
    throw document.wrong_value(name, *node,
                               fmt::format("[[{0}]] before each {0}, or [{0}s] for what all {0}s share", name));
  }
  std::vector<Spec> entries(list->size());
  std::vector<std::string> known;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::string entry = fmt::format("{}[{}]", name, i);
    if (known.empty()) visit_entry(entries[i], append_to(known));
    document.refuse_unknown_keys(entry, known);
    for (const char* needed : {".x_m", ".y_m"}) {
      if (document.find(entry + needed) == nullptr)
        throw document.error(entry, fmt::format("{}{} is missing. Give both x_m and y_m.", entry, needed));
    }
    visit_entry(entries[i], FieldReader{document, entry + "."});
  }
  return entries;
}

/// A table whose keys the user chooses.
template <class Use>
void for_each_entry(const Document& document, const std::string& key, const Use& use) {
  const toml::node* node = document.find(key);
  if (node == nullptr) return;
  if (!node->is_table()) throw document.wrong_value(key, *node, fmt::format("a table, [{}]", key));
  if (document.find("layout.sites_file") == nullptr)
    throw document.error(key, key + " applies to a site list, but there is none. Set layout.sites_file.");
  for (const auto& [name, value] : *node->as_table()) use(std::string{name.str()}, value);
}

std::string as_text(const Document& document, const std::string& key, const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return fmt::to_string(number->get());
  if (const auto* number = node.as_floating_point()) return fmt::to_string(number->get());
  if (const auto* flag = node.as_boolean()) return fmt::to_string(flag->get());
  throw document.wrong_value(key, node, "text or a number");
}

std::optional<SiteFile> read_site_file(const Document& document, const std::filesystem::path& folder) {
  SiteFile file;
  for_each_entry(document, "layout.columns", [&](const std::string& meaning, const toml::node& title) {
    file.columns[meaning] = as_text(document, "layout.columns." + meaning, title);
  });
  for_each_entry(document, "layout.filter", [&](const std::string& title, const toml::node& values) {
    std::vector<std::string>& kept = file.filter[title];
    const auto keep = [&](const toml::node& value) {
      kept.push_back(as_text(document, "layout.filter." + title, value));
    };
    if (const toml::array* list = values.as_array()) {
      for (const toml::node& value : *list) keep(value);
    } else {
      keep(values);
    }
  });

  const std::string key = "layout.sites_file";
  std::optional<std::string> name;
  FieldReader{document}(key, name, rules::none);
  if (!name) return std::nullopt;
  // On a command line, a path may also start from the working directory.
  std::error_code error;
  file.path = folder / *name;
  if (document.is_overridden(key) && !std::filesystem::exists(file.path, error)) file.path = *name;
  if (!std::filesystem::is_regular_file(file.path, error)) {
    throw document.error(
        key, fmt::format("{} is {}, but {} is not a file. Give a path relative to the scenario, or an absolute one.",
                         key, in_quotes(*name), file.path.string()));
  }
  return file;
}

}  // namespace

Scenario load_scenario(const std::filesystem::path& path, const std::vector<std::string>& overrides,
                       LoadReport* report) {
  const Document document{path, overrides};
  document.require_format(format_version);
  Scenario scenario;
  std::vector<std::string> known{"format_version", "cell",          "user",       "layout.sites_file",
                                 "layout.columns", "layout.filter", "calibration"};
  visit_settings(scenario, append_to(known));
  document.refuse_unknown_keys("", known);

  visit_settings(scenario, FieldReader{document});
  scenario.cell = read_entries<CellSpec>(document, "cell");
  scenario.user = read_entries<UserSpec>(document, "user");
  const std::optional<SiteFile> sites = read_site_file(document, path.parent_path());
  if (const int grid_sites = scenario.layout.sites.value_or(0); sites && grid_sites > 0) {
    throw document.error(
        "layout.sites",
        fmt::format(
            "layout.sites is {}, but layout.sites_file gives the sites too. Set layout.sites to 0, or remove the file.",
            grid_sites));
  }

  if (report != nullptr) report->files.push_back(path);
  try {
    if (sites) add_sites(scenario, *sites, report);
    for (const auto& [key, value] : list_settings(resolve(scenario))) {
      if (report != nullptr && document.find(key) == nullptr)
        report->assumed.push_back(fmt::format("{} = {}", key, value));
    }
  } catch (const InputError& error) {
    if (error.key().empty()) throw;  // It names a line of the site list.
    throw document.error(error.key(), error.what());
  }
  return scenario;
}

}  // namespace ltemimo
