// A saved simulation: a line of JSON with its scenarios, a line for each action, its state, and a checksum. The build
// that wrote it loads the state. Any other does the run again from the first two. docs/steering.md has the format.

#include <zlib.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "api/batch_state.hpp"
#include "core/format_versions.hpp"
#include "output/output_directory.hpp"
#include "study/model_id.hpp"

namespace ltemimo {
namespace {

using Checksum = std::uint32_t;

Checksum with_bytes(Checksum sum, std::span<const std::byte> bytes) {
  return bytes.empty()
             ? sum
             : static_cast<Checksum>(crc32_z(sum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

/// Each array goes after its size.
class SavingArchive final : public Archive {
 public:
  explicit SavingArchive(const WriteBytes& write) : write_{write} {}

  [[nodiscard]] bool loads() const override { return false; }
  void put(std::span<const std::byte> data) {
    sum_ = with_bytes(sum_, data);
    write_(data);
  }
  void put(const std::string& text) { put(std::as_bytes(std::span{text})); }
  void end() { write_(std::as_bytes(std::span{&sum_, 1})); }

 private:
  void bytes(std::span<std::byte> data) override {
    const std::uint64_t size = data.size();
    put(std::as_bytes(std::span{&size, 1}));
    put(data);
  }

  const WriteBytes& write_;
  Checksum sum_ = 0;
};

class LoadingArchive final : public Archive {
 public:
  /// The whole file is checked before any of it is used.
  explicit LoadingArchive(std::filesystem::path path) : path_{std::move(path)}, file_{path_, std::ios::binary} {
    std::string start(saved_simulation_start.size(), '\0');
    if (!std::filesystem::is_regular_file(path_) || !file_) throw error("cannot be read.");
    if (!get(std::as_writable_bytes(std::span{start})) || start != saved_simulation_start)
      throw error("is no saved simulation.");
    file_.seekg(0);
    std::vector<std::byte> piece(1 << 20);
    Checksum sum = 0;
    for (std::uintmax_t left = std::filesystem::file_size(path_) - sizeof sum; left > 0; left -= piece.size()) {
      piece.resize(std::min<std::uintmax_t>(piece.size(), left));
      get(piece);
      sum = with_bytes(sum, piece);
    }
    if (Checksum stored = 0; !get(std::as_writable_bytes(std::span{&stored, 1})) || stored != sum)
      throw error("is damaged, or was cut short.");
    file_.seekg(0);
  }

  [[nodiscard]] bool loads() const override { return true; }
  [[nodiscard]] InputError error(std::string_view problem) const {
    return InputError{fmt::format("{} {}", path_.string(), problem)};
  }
  std::string line() {
    std::string text;
    std::getline(file_, text);
    return text;
  }

 private:
  bool get(std::span<std::byte> data) {
    return !file_.read(reinterpret_cast<char*>(data.data()), std::ssize(data)).fail();
  }

  void bytes(std::span<std::byte> data) override {
    std::uint64_t size = 0;
    if (!get(std::as_writable_bytes(std::span{&size, 1})) || size != data.size() || !get(data))
      throw error("has a state that does not fit its scenario. Have the files of its ground changed?");
  }

  std::filesystem::path path_;
  std::ifstream file_;
};

/// The directions that have one.
std::vector<std::string> own_schedulers(const SimulationOptions& options) {
  std::vector<std::string> names;
  if (options.downlink_scheduler || options.downlink_network_scheduler) names.emplace_back("downlink");
  if (options.uplink_scheduler || options.uplink_network_scheduler) names.emplace_back("uplink");
  return names;
}

std::string kind_of(const OwnChannel& channel) { return channel.paths ? "paths" : channel.gain_db ? "gain_db" : ""; }

void require_same_functions(const LoadingArchive& archive, const nlohmann::json& header,
                            const SimulationOptions& options) {
  if (const std::string kind = header.at("own_channel"); kind != kind_of(options.channel)) {
    throw archive.error(kind.empty()
                            ? "was saved without a channel of yours. Give none."
                            : fmt::format("was saved with a channel of yours that has {}. Give it again.", kind));
  }
  for (const std::string direction : header.at("own_schedulers")) {
    if (std::ranges::count(own_schedulers(options), direction) == 0)
      throw archive.error(fmt::format("was saved with a scheduler of yours in the {}. Give it again.", direction));
  }
}

/// A state fits only users that start in the same cells. Another back end may round a near tie the other way.
bool starts_alike(LoadingArchive& archive, std::span<const FirstCell> now, bool has_own_channel) {
  std::vector<FirstCell> saved;
  archive(saved);
  const bool alike = std::ranges::equal(saved, now, [&](const FirstCell& a, const FirstCell& b) {
    return a.cell == b.cell && (!has_own_channel || std::abs(a.rsrp_dbm - b.rsrp_dbm) < 0.01F);
  });
  if (!alike && has_own_channel)
    throw archive.error("was saved with a channel of yours that gave other gains. Give the same again.");
  return alike;
}

void refuse_audit(const SimulationOptions& options) {
  if (options.audit_fraction > 0) throw InputError{"A simulation with an audit can be neither saved nor resumed."};
}

/// The writer of the state, in whose build alone that has a meaning.
std::string state_writer() { return study::origin_on(__VERSION__); }

std::string header_of(const ClosedLoop& loop, std::size_t actions) {
  std::vector<std::string> scenarios;
  nlohmann::ordered_json entries = nlohmann::ordered_json::array();
  for (int entry = 0; entry < loop.size(); ++entry) {
    std::string text = to_toml(loop.drop(entry).scenario());
    if (scenarios.empty() || scenarios.back() != text) scenarios.push_back(std::move(text));
    entries.push_back({{"scenario", scenarios.size() - 1}, {"drop", loop.drop(entry).number()}});
  }
  return nlohmann::ordered_json{{"format", "ltemimo-simulation"},
                                {"format_version", format_versions::saved_simulation},
                                {"state_from", state_writer()},
                                {"tti", loop.now()},
                                {"own_channel", kind_of(loop.options().channel)},
                                {"own_schedulers", own_schedulers(loop.options())},
                                {"actions", actions},
                                {"entries", entries},
                                {"scenarios", scenarios}}
             .dump() +
         '\n';
}

std::vector<BatchEntry> entries_of(const nlohmann::json& header) {
  std::vector<Scenario> scenarios;
  for (const nlohmann::json& text : header.at("scenarios")) scenarios.push_back(parse_scenario(text));
  std::vector<BatchEntry> entries;
  for (const nlohmann::json& entry : header.at("entries"))
    entries.push_back({scenarios.at(entry.at("scenario")), entry.at("drop")});
  return entries;
}

}  // namespace

void SimulationBatch::save(const std::filesystem::path& path) const {
  State& own = state();
  own.require_going();
  refuse_audit(own.loop.options());
  own.fuse.guard([&] { own.loop.drain(); });
  write_single_file(path, SingleFile::saved_simulation, [&](const WriteBytes& write) {
    SavingArchive archive{write};
    archive.put(header_of(own.loop, own.actions.size()));
    for (const Action& action : own.actions) archive.put(to_line(action));
    archive(own.first_cells, own.loop);
    archive.end();
  });
}

SimulationBatch SimulationBatch::resume(const std::filesystem::path& path, SimulationOptions options) try {
  refuse_audit(options);
  LoadingArchive archive{path};
  const nlohmann::json header = nlohmann::json::parse(archive.line());
  if (const int version = header.at("format_version"); version > format_versions::saved_simulation) {
    throw archive.error(fmt::format("has format_version {}, but this ltemimo reads up to {}. Use a later release.",
                                    version, format_versions::saved_simulation));
  }
  require_same_functions(archive, header, options);
  std::vector<Action> actions;
  while (actions.size() < header.at("actions")) actions.push_back(parse_action(archive.line()));

  SimulationBatch batch{entries_of(header), std::move(options)};
  ClosedLoop& loop = batch.state().loop;
  if (header.at("state_from") == state_writer() &&
      starts_alike(archive, batch.state().first_cells, static_cast<bool>(loop.options().channel))) {
    archive(loop);
    batch.state().actions = std::move(actions);
    return batch;
  }
  if (header.at("own_schedulers").size() != own_schedulers(loop.options()).size())
    throw archive.error(
        "has a state that does not fit here, so its run is done again. Give no more schedulers than it had.");
  for (const Action& action : actions) {
    while (loop.now() < action.tti) loop.replay_step();
    repeat(action, batch);
  }
  while (loop.now() < header.at("tti")) loop.replay_step();
  return batch;
} catch (const nlohmann::json::exception& error) {
  throw InputError{fmt::format("{} is no saved simulation: {}", path.string(), error.what())};
}

}  // namespace ltemimo
