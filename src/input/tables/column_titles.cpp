#include "input/tables/column_titles.hpp"

#include <algorithm>
#include <map>

#include "core/host/text.hpp"

namespace ltemimo {
namespace {

struct Meaning {
  const char* name;
  std::string_view titles;
  std::string_view units{};  ///< What may follow a title.
  bool needs_unit = false;
  bool by_order = false;  ///< Several may be there, and the first of `titles` counts.
};

constexpr std::string_view degree_units = "deg degrees dd wgs84";
constexpr std::string_view power_titles = "power pwr txpower txpwr transmitpower maxpower puissance";
constexpr std::string_view height_titles = "height antennaheight antheight heightagl agl hauteur txantht txantheight";

constexpr Meaning meanings[]{
    {"latitude", "latitude lat sitelatitude sitelat latitud breitengrad cornbdglat", degree_units},
    {"longitude", "longitude lon long lng sitelongitude sitelon sitelong longitud cornbdglon", degree_units},
    {"latitude_minutes", "cornbmnlat"},
    {"longitude_minutes", "cornbmnlon"},
    {"latitude_seconds", "cornbsclat"},
    {"longitude_seconds", "cornbsclon"},
    {"latitude_hemisphere", "corcdnslat"},
    {"longitude_hemisphere", "corcdewlon"},
    {"coordinates", "latlon latlong latlng latitudelongitude coords coordonnees coordonnes"},
    {"x_m", "x easting east xcoord", "m"},
    {"y_m", "y northing north ycoord", "m"},
    {"azimuth_deg", "azimuth azimut azim az bearing antennaazimuth txantazim txantazimuth", degree_units},
    {"height_m", height_titles, "m"},
    {"height_ft", height_titles, "ft feet", true},
    {"power_dbm", power_titles, "dbm", true},
    {"power_dbw", power_titles, "dbw", true},
    {"power_w", power_titles, "w watt watts", true},
    {"tilt_deg", "tilt downtilt etilt electilt electricaltilt electricaldowntilt", degree_units},
    {"mechanical_tilt_deg", "mtilt mechtilt mechanicaltilt mechanicaldowntilt", degree_units},
    {"ports", "txports txantennas"},
    {"rx_antennas", "rxports"},
    {"small", "smallcell"},
    {"pattern", "patternfile antennapattern antennafile"},
    {.name = "site", .titles = "siteid enodebid enbid enodeb enb sitecode sitename supid", .by_order = true},
    {.name = "name", .titles = "cellname cellid cell id", .by_order = true},
};

std::string letters_and_digits(std::string_view title) {
  std::string bare = lower_case(title);
  std::erase_if(bare, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return bare;
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) words.emplace_back(take_word(text));
  return words;
}

std::map<std::string, Recognised> index_titles() {
  std::map<std::string, Recognised> index;
  for (const Meaning& meaning : meanings) {
    index[letters_and_digits(meaning.name)] = {meaning.name, 0};
    int rank = 1;
    for (const std::string& title : words_of(meaning.titles)) {
      if (!meaning.needs_unit) index.try_emplace(title, Recognised{meaning.name, rank});
      for (const std::string& unit : words_of(meaning.units))
        index.try_emplace(title + unit, Recognised{meaning.name, rank});
      rank += meaning.by_order ? 1 : 0;
    }
  }
  return index;
}

}  // namespace

const std::vector<std::string>& column_meanings() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const Meaning& meaning : meanings) all.emplace_back(meaning.name);
    return all;
  }();
  return names;
}

std::optional<Recognised> recognise_title(std::string_view title) {
  static const std::map<std::string, Recognised> index = index_titles();
  const auto found = index.find(letters_and_digits(title));
  return found == index.end() ? std::nullopt : std::optional{found->second};
}

bool is_power_without_unit(std::string_view title) {
  return std::ranges::count(words_of(power_titles), letters_and_digits(title)) > 0;
}

}  // namespace ltemimo
