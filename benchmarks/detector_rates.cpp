// Usage: detector_rates DIR
// The detector's rates over the recordings that scripts/fault-trials has left in DIR. Needs no GPU.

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

/// How often each answer was given. A regression's is the opening of its summary, which names the cause.
class Answers {
 public:
  void add(const StreamReport& report) {
    ++counts_[report.verdict == StreamVerdict::pass         ? "pass"
              : report.verdict == StreamVerdict::regression ? report.summary.substr(0, 28) + "..."
                                                            : "undecided"];
  }
  void print(const std::string& label) const { fmt::print("{:<44}{}\n", label, counts_); }

 private:
  std::map<std::string, int> counts_;
};

void print_false_alarms(const std::vector<StreamRecording>& healthy) {
  Answers alone;
  Answers consecutive;
  Answers pairs;
  Answers strict;
  for (std::size_t i = 0; i < healthy.size(); ++i) {
    alone.add(judge_streams(healthy[i]));
    if (i > 0) consecutive.add(compare_streams(healthy[i - 1], healthy[i]));
    for (std::size_t j = 0; j < healthy.size(); ++j) {
      if (j == i) continue;
      pairs.add(compare_streams(healthy[j], healthy[i]));
      strict.add(compare_streams(healthy[j], healthy[i], {.relative_pct = 0, .absolute_us = 0}));
    }
  }
  alone.print("Healthy, alone");
  consecutive.print("Healthy, against the one before");
  pairs.print("Healthy, against every other");
  strict.print("The same, at zero thresholds");
}

void print_fault(const std::string& name, const StreamRecording& faulty, const std::vector<StreamRecording>& healthy) {
  Answers alone;
  Answers compared;
  alone.add(judge_streams(faulty));
  for (const StreamRecording& baseline : healthy) compared.add(compare_streams(baseline, faulty));
  alone.print(name + ", alone");
  compared.print(name + ", against every healthy one");
}

/// Each healthy recording is judged against the one before, with its times multiplied in the cases that `hit` takes.
template <class Hit>
int count_caught(const std::vector<StreamRecording>& healthy, double factor, const Hit& hit) {
  int caught = 0;
  for (std::size_t i = 1; i < healthy.size(); ++i) {
    const auto slowed = std::make_shared<Recording>(healthy[i].data());
    for (const Case& each : ltemimo::driver_check::matrix()) {
      for (const auto* figure : ltemimo::driver_check::time_figures) {
        for (double& us : slowed->cases.at(each.id()).at(figure->key)) us *= hit(each, *figure) ? factor : 1;
      }
    }
    caught += compare_streams(healthy[i - 1], StreamRecording{slowed}).verdict == StreamVerdict::regression ? 1 : 0;
  }
  return caught;
}

template <class Hit>
void print_sensitivity(const char* scope, const std::vector<StreamRecording>& healthy, const Hit& hit) {
  fmt::print("{:<44}", scope);
  for (const double factor : {1.1, 1.25, 1.5, 2.0, 3.0})
    fmt::print("{}x: {}  ", factor,
               count_caught(healthy, factor, [&](const Case& each, const Figure&) { return hit(each); }));
  fmt::print("of {}\n", healthy.size() - 1);
}

void print_lone_cases(const std::vector<StreamRecording>& healthy) {
  int all_times = 0;
  int pace_alone = 0;
  for (const Case& slow : ltemimo::driver_check::matrix()) {
    all_times += count_caught(healthy, 1.5, [&](const Case& each, const Figure&) { return each == slow; });
    pace_alone += count_caught(healthy, 1.5, [&](const Case& each, const Figure& figure) {
      return each == slow && &figure == &ltemimo::driver_check::tti_time;
    });
  }
  fmt::print("{:<44}all its times: {}  its time per TTI alone: {}  of {}\n", "If one case slows by 1.5x, each in turn",
             all_times, pace_alone, ltemimo::driver_check::matrix().size() * (healthy.size() - 1));
}

/// Each stalled call's rows of call_trials take the place of their own in a healthy recording.
void print_stalled_calls(const std::filesystem::path& path, const std::vector<StreamRecording>& healthy) {
  using ltemimo::driver_check::call_time;
  std::map<std::string, ltemimo::driver_check::Series> trials;
  std::ifstream file{path};
  for (std::string call, row, us;
       std::getline(file, call, '\t') && std::getline(file, row, '\t') && std::getline(file, us);)
    trials[call][row].push_back(std::stod(us));
  if (trials.empty()) return;
  const auto judge = [&](const std::string& call, const StreamRecording& baseline) {
    const auto recording = std::make_shared<Recording>(healthy.back().data());
    for (const auto& [row, us] : trials.at(call)) recording->tables[call_time.key][row] = us;
    return compare_streams(baseline, StreamRecording{recording});
  };
  const StreamRecording& baseline = healthy[healthy.size() - 2];
  fmt::print("With CUPTI and no stall: {}\n", judge("none", baseline).summary);
  std::vector<std::string> missed;
  for (const auto& trial : trials) {
    const std::string& call = trial.first;
    const StreamReport report = judge(call, baseline);
    const bool named = std::regex_search(report.summary, std::regex{"\\b" + call + "\\b"});
    if (call != "none" && (report.verdict != StreamVerdict::regression || !named))
      missed.push_back(fmt::format("  {}: {}\n", call, report.summary));
  }
  fmt::print("A stall of 50 us in each call in turn: {} of {} caught and named\n{}", trials.size() - 1 - missed.size(),
             trials.size() - 1, fmt::join(missed, ""));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument{"Usage: detector_rates DIR"};
  std::vector<StreamRecording> healthy;
  std::vector<std::pair<std::string, StreamRecording>> faulty;
  for (const auto& path : std::set<std::filesystem::path>{std::filesystem::directory_iterator{argv[1]}, {}}) {
    if (path.extension() != ".json") continue;
    const StreamRecording recording = StreamRecording::load(path);
    path.stem().string().find("healthy") != std::string::npos ? void(healthy.push_back(recording))
                                                              : void(faulty.emplace_back(path.stem(), recording));
  }
  if (healthy.size() < 2) throw std::invalid_argument{"It takes two healthy recordings."};

  print_false_alarms(healthy);
  for (const auto& [name, recording] : faulty) print_fault(name, recording, healthy);
  using ltemimo::driver_check::Traffic;
  using ltemimo::driver_check::Work;
  print_sensitivity("Caught if all cases slow", healthy, [](const Case&) { return true; });
  print_sensitivity("If the interleaved ones do", healthy,
                    [](const Case& each) { return each.traffic == Traffic::interleaved; });
  print_sensitivity("If only the simulator's own case does", healthy, [](const Case& each) {
    return each == Case{.work = Work::real, .launch = ltemimo::LaunchMode::graph};
  });
  print_lone_cases(healthy);
  print_stalled_calls(std::filesystem::path{argv[1]} / "stalls.tsv", healthy);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
