// Usage: detector_rates DIR...
// The detector's rates over the recordings that scripts/fault-trials has left, in a DIR for each machine. Needs no GPU.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <regex>
#include <set>

#include "driver_check/recording.hpp"

namespace {

using ltemimo::StreamRecording;
using ltemimo::StreamReport;
using ltemimo::StreamVerdict;
using ltemimo::driver_check::Case;
using ltemimo::driver_check::Figure;
using ltemimo::driver_check::Recording;

struct Healthy {
  StreamRecording recording;
  int machine;
};

/// How often each answer was given, by the opening of its summary, which names the cause.
class Answers {
 public:
  void add(const StreamReport& report) {
    ++counts_[report.verdict == StreamVerdict::pass
                  ? "pass"
                  : fmt::format("{}: {:.28}...",
                                report.verdict == StreamVerdict::regression ? "regression" : "undecided",
                                report.summary)];
  }
  void print(const std::string& label) const { fmt::print("{:<44}{}\n", label, counts_); }

 private:
  std::map<std::string, int> counts_;
};

/// A baseline, and a recording to judge against it.
using Pairs = std::vector<std::pair<const StreamRecording*, const StreamRecording*>>;

/// Every healthy recording against every other of the same machine, or against those of the other machines.
Pairs pairs_of(const std::vector<Healthy>& healthy, bool same_machine) {
  Pairs pairs;
  for (const Healthy& baseline : healthy) {
    for (const Healthy& each : healthy) {
      if (&each != &baseline && (each.machine == baseline.machine) == same_machine)
        pairs.emplace_back(&baseline.recording, &each.recording);
    }
  }
  return pairs;
}

void print_false_alarms(const Pairs& pairs) {
  Answers plain;
  Answers strict;
  for (const auto& [baseline, recording] : pairs) {
    plain.add(compare_streams(*baseline, *recording));
    strict.add(compare_streams(*baseline, *recording, {.relative_pct = 0, .absolute_us = 0}));
  }
  plain.print("Healthy");
  strict.print("The same, at zero thresholds");
}

void print_fault(const std::string& name, const StreamRecording& faulty, const std::vector<Healthy>& healthy) {
  Answers alone;
  Answers compared;
  alone.add(judge_streams(faulty));
  for (const Healthy& baseline : healthy) compared.add(compare_streams(baseline.recording, faulty));
  alone.print(name + ", alone");
  compared.print(name + ", against every healthy one");
}

/// Each pair's recording has its times multiplied in the cases that `hit` takes.
template <class Hit>
int count_caught(const Pairs& pairs, double factor, const Hit& hit) {
  int caught = 0;
  for (const auto& [baseline, recording] : pairs) {
    const auto slowed = std::make_shared<Recording>(recording->data());
    for (const Case& each : ltemimo::driver_check::matrix()) {
      for (const auto* figure : ltemimo::driver_check::time_figures) {
        for (double& us : slowed->cases.at(each.id()).at(figure->key)) us *= hit(each, *figure) ? factor : 1;
      }
    }
    caught += compare_streams(*baseline, StreamRecording{slowed}).verdict == StreamVerdict::regression ? 1 : 0;
  }
  return caught;
}

template <class Hit>
void print_sensitivity(const char* scope, const Pairs& pairs, const Hit& hit) {
  fmt::print("{:<44}", scope);
  for (const double factor : {1.1, 1.25, 1.5, 2.0, 3.0})
    fmt::print("{}x: {}  ", factor,
               count_caught(pairs, factor, [&](const Case& each, const Figure&) { return hit(each); }));
  fmt::print("of {}\n", pairs.size());
}

void print_lone_cases(const Pairs& pairs) {
  int all_times = 0;
  int pace_alone = 0;
  std::multimap<int, std::string> missed;
  for (const Case& slow : ltemimo::driver_check::matrix()) {
    const int caught = count_caught(pairs, 1.5, [&](const Case& each, const Figure&) { return each == slow; });
    all_times += caught;
    if (caught < std::ssize(pairs)) missed.emplace(caught, slow.id());
    pace_alone += count_caught(pairs, 1.5, [&](const Case& each, const Figure& figure) {
      return each == slow && &figure == &ltemimo::driver_check::tti_time;
    });
  }
  fmt::print("{:<44}all its times: {}  its time per TTI alone: {}  of {}\n", "If one case slows by 1.5x, each in turn",
             all_times, pace_alone, ltemimo::driver_check::matrix().size() * pairs.size());
  while (missed.size() > 8) missed.erase(std::prev(missed.end()));
  if (!missed.empty()) fmt::print("{:<44}{}\n", "The cases that were caught least often", fmt::join(missed, " "));
}

/// CUPTI itself slows some calls, so the baseline has the rows that call_trials took with no stall, and the recording
/// those of a second such trial. Each stalled call's rows then take the place of their own.
void print_stalled_calls(const std::filesystem::path& path, const StreamRecording& healthy) {
  using ltemimo::driver_check::call_time;
  std::map<std::string, ltemimo::driver_check::Series> trials;
  std::ifstream file{path};
  for (std::string call, row, us;
       std::getline(file, call, '\t') && std::getline(file, row, '\t') && std::getline(file, us);)
    trials[call][row].push_back(std::stod(us));
  if (trials.empty()) return;
  const auto with_rows = [&](const StreamRecording& original, const std::string& trial) {
    const auto recording = std::make_shared<Recording>(original.data());
    for (const auto& [row, us] : trials.at(trial)) recording->tables[call_time.key][row] = us;
    return StreamRecording{recording};
  };
  const StreamRecording baseline = with_rows(healthy, "baseline");
  const StreamRecording control = with_rows(healthy, "none");
  fmt::print("With no stall: {}\n", compare_streams(baseline, control).summary);
  std::vector<std::string> missed;
  for (const auto& trial : trials) {
    const std::string& call = trial.first;
    const StreamReport report = compare_streams(baseline, with_rows(control, call));
    const bool named = std::regex_search(report.summary, std::regex{"\\b" + call + "\\b"});
    if (call.starts_with("cu") && (report.verdict != StreamVerdict::regression || !named))
      missed.push_back(fmt::format("  {}: {}\n", call, report.summary));
  }
  fmt::print("A stall of 50 us in each call in turn: {} of {} caught and named\n{}", trials.size() - 2 - missed.size(),
             trials.size() - 2, fmt::join(missed, ""));
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<Healthy> healthy;
  std::vector<std::pair<std::string, StreamRecording>> faulty;
  for (int machine = 1; machine < argc; ++machine) {
    for (const auto& path : std::set<std::filesystem::path>{std::filesystem::directory_iterator{argv[machine]}, {}}) {
      if (path.extension() != ".json") continue;
      const StreamRecording recording = StreamRecording::load(path);
      path.stem().string().find("healthy") != std::string::npos ? healthy.push_back({recording, machine})
                                                                : void(faulty.emplace_back(path.stem(), recording));
    }
  }
  if (healthy.size() < 2) throw std::invalid_argument{"Usage: detector_rates DIR... It takes two healthy recordings."};

  Answers alone;
  for (const Healthy& each : healthy) alone.add(judge_streams(each.recording));
  alone.print("Healthy, alone");
  for (const auto& [name, recording] : faulty) print_fault(name, recording, healthy);
  for (const bool same_machine : {true, false}) {
    const Pairs pairs = pairs_of(healthy, same_machine);
    if (pairs.empty()) continue;
    fmt::print("\nAgainst every other of {}\n", same_machine ? "the same machine" : "the other machines");
    print_false_alarms(pairs);
    print_sensitivity("Caught if all cases slow", pairs, [](const Case&) { return true; });
    print_sensitivity("If the interleaved ones do", pairs,
                      [](const Case& each) { return each.traffic == ltemimo::driver_check::Traffic::interleaved; });
    print_lone_cases(pairs);
  }
  for (int machine = 1; machine < argc; ++machine)
    print_stalled_calls(std::filesystem::path{argv[machine]} / "stalls.tsv", healthy.front().recording);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
