#include "study/run_store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "io/file_set.hpp"
#include "io/text.hpp"

namespace ltemimo::study {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Empty if it is absent.
std::string contents_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream{path, std::ios::binary}.rdbuf();
  return text.str();
}

[[noreturn]] void refuse_writing(const fs::path& path, int error) {
  throw Error{fmt::format("{} cannot be written: {}.", path.string(), std::generic_category().message(error))};
}

/// As this release would write it, which an earlier one may not have. Empty if it is damaged.
std::string stored_scenario(const fs::path& folder) try {
  return to_toml(one_drop_of(load_scenario(folder / "scenario.toml")));
} catch (const InputError& error) {
  if (error.key() == "format_version") throw;
  return {};
}

int count_records(const fs::path& folder) {
  return static_cast<int>(std::count_if(fs::directory_iterator{folder}, {},
                                        [](const fs::path& file) { return file.extension() == ".json"; }));
}

}  // namespace

RunStore::RunStore(const Plan& plan, const fs::path& directory)
    : plan_{plan}, root_{directory / "runs"}, folders_(plan.variants()), records_(plan.runs()) {
  require_writable_directory(root_);
  std::error_code error;
  fs::create_directories(root_, error);
  if (error) refuse_writing(root_, error.value());
  lock_.reset(std::fopen((root_ / "lock").c_str(), "ae"));
  if (!lock_) refuse_writing(root_ / "lock", errno);
  if (flock(fileno(lock_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError{
        fmt::format("Another sweep is writing to {}. Wait for it, or choose another directory.", directory.string())};
  find_folders();
  read_records();
}

RunStore::~RunStore() {
  std::error_code ignored;
  for (int run = 0; run < plan_.runs(); ++run) {
    if (!records_[run]) fs::remove(draft_of(run), ignored);
  }
}

void RunStore::find_folders() {
  std::map<std::string, std::vector<int>> wanted;  // Variants, by their means and scenario.
  for (int variant = 0; variant < plan_.variants(); ++variant)
    wanted[plan_.means_of(variant) + "\n" + to_toml(plan_.scenarios[variant])].push_back(variant);
  std::vector<fs::path> stored{fs::directory_iterator{root_}, {}};
  std::ranges::sort(stored);
  int unused = 0;
  for (const fs::path& folder : stored) {
    const std::string means = contents_of(folder / "means.txt");
    if (means.empty()) continue;
    auto match = wanted.find(means + contents_of(folder / "scenario.toml"));
    if (match == wanted.end()) match = wanted.find(means + stored_scenario(folder));
    if (match == wanted.end()) {
      unused += count_records(folder);
      continue;
    }
    for (const int variant : match->second) folders_[variant] = folder;
    wanted.erase(match);
  }
  if (unused > 0) {
    warnings_.push_back(
        fmt::format("{} runs in {} are of another study, scenario, site file or back end. They are kept, and not used.",
                    unused, root_.string()));
  }
  int number = 0;
  for (int variant = 0; variant < plan_.variants(); ++variant) {
    if (!folders_[variant].empty()) continue;
    const std::string means = plan_.means_of(variant) + "\n";
    const std::string scenario = to_toml(plan_.scenarios[variant]);
    while (fs::exists(root_ / std::to_string(++number))) continue;
    // A folder counts once it has the second.
    const NamedText files[]{{"scenario.toml", scenario}, {"means.txt", means}};
    write_together(root_ / std::to_string(number), files);
    for (const int alike : wanted.at(means + scenario)) folders_[alike] = root_ / std::to_string(number);
  }
}

void RunStore::read_records() {
  for (int run = 0; run < plan_.runs(); ++run) {
    const fs::path file = file_of(run);
    if (!plan_.may_reuse(plan_.variant_of(run)) || !fs::exists(file)) continue;
    try {
      records_[run] = parse_record(contents_of(file));
    } catch (const InputError& error) {
      throw InputError{fmt::format("{}: {}", file.string(), error.what())};
    }
    if (!records_[run]) warnings_.push_back(file.string() + " was damaged, so that run was due again.");
  }
}

fs::path RunStore::file_of(int run) const {
  return folders_[plan_.variant_of(run)] / fmt::format("drop-{}.json", plan_.drop_of(run));
}

fs::path RunStore::draft_of(int run) const {
  return fs::path{file_of(run)} += fmt::format(".{}.tmp", plan_.variant_of(run));
}

void RunStore::reserve(int run) {
  const File file{std::fopen(draft_of(run).c_str(), "wbe"), &std::fclose};
  if (const int error = file ? posix_fallocate(fileno(file.get()), 0, max_record_bytes) : errno; error != 0)
    refuse_writing(file_of(run), error);
}

void RunStore::keep(int run, const std::string& record) {
  const File file{std::fopen(draft_of(run).c_str(), "r+be"), &std::fclose};
  if (!file || std::fwrite(record.data(), 1, record.size(), file.get()) != record.size() ||
      std::fflush(file.get()) != 0 || ftruncate(fileno(file.get()), std::ssize(record)) != 0 ||
      fsync(fileno(file.get())) != 0 || std::rename(draft_of(run).c_str(), file_of(run).c_str()) != 0)
    refuse_writing(file_of(run), errno);
  records_[run] = parse_record(record);
}

}  // namespace ltemimo::study
