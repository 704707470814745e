#include "driver_check/call_findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "driver_check/driver_names.hpp"

namespace ltemimo::driver_check {
namespace {

constexpr std::size_t names_shown = 6;

std::vector<Change> regressions_of(const Comparison& comparison, Kind kind) {
  std::vector<Change> found = comparison.regressions();
  std::erase_if(found, [kind](const Change& change) { return change.figure->kind != kind; });
  std::ranges::stable_sort(found, std::greater{}, &Change::factor);
  return found;
}

/// The first with its times, and the names of some more.
std::string slower_calls(const std::vector<Change>& calls) {
  std::set<std::string> seen;
  std::vector<std::string> others;
  for (const Change& call : calls) {
    if (seen.insert(function_of(call.subject)).second && seen.size() > 1)
      others.push_back(with_driver_name(call.subject));
  }
  const std::size_t more = others.size() - std::min(others.size(), names_shown);
  others.resize(others.size() - more);
  const Change& worst = calls.front();
  return fmt::format("{} went from {:.2f} to {:.2f} us{} ({:.1f}x).{}", with_driver_name(worst.subject), worst.before,
                     worst.after, worst.figure == &mean_call_time ? " on average" : "", worst.factor,
                     others.empty() ? ""
                                    : fmt::format(" Also slower: {}{}.", fmt::join(others, ", "),
                                                  more > 0 ? fmt::format(" and {} more", more) : ""));
}

std::string own_movement(const Change& change) {
  return fmt::format("the {} went from {:.1f} to {:.1f} {}", change.figure->words, change.before, change.after,
                     change.figure->unit);
}

Symptom symptom_in_tour(const Change& change) {
  return {std::nullopt, change.subject.empty() ? change.figure->key : change.subject, true,
          std::sqrt(change.before * change.after), Reproducer::calls};
}

/// Of one row over a recording's runs. What a program never did, it did 0 times.
struct Range {
  Range(const Recording& recording, const char* key, const std::string& name) {
    const Series& table = recording.table(key);
    if (!table.contains(name)) return;
    const std::vector<double>& values = table.at(name);
    least = std::ssize(values) < recording.processes ? 0 : std::ranges::min(values);
    most = std::ranges::max(values);
  }

  [[nodiscard]] bool is_steady() const { return most <= 1.02 * least; }
  [[nodiscard]] bool is_apart_from(const Range& other) const {
    const double gap = is_steady() && other.is_steady() ? 1.05 : 1.25;
    return least > gap * other.most || other.least > gap * most;
  }

  double least = 0;
  double most = 0;
};

bool has_other_size(const Recording& baseline, const Recording& recording, const std::string& kernel) {
  const Range before{baseline, kernel_threads, kernel};
  const Range after{recording, kernel_threads, kernel};
  return before.most > 0 && after.most > 0 && before.is_apart_from(after);
}

/// The runtime makes some calls for itself, so a few more or fewer are no change of the program's.
double least_change_in_calls(const Recording& baseline) {
  double all = 0;
  for (const auto& [name, counts] : baseline.table(call_count)) all += name.ends_with("Query") ? 0 : counts.front();
  return all / 100;
}

}  // namespace

std::string FailedCall::text() const {
  return fmt::format("{} used to succeed, and now fails with {}", with_driver_name(row), error);
}

std::vector<FailedCall> newly_failed_calls(const Recording& baseline, const Recording& recording) {
  std::vector<FailedCall> found;
  const Series& made = baseline.table(call_time.key);
  // Some calls only prepare for others, and have no row. If one fails, those others lose theirs.
  const bool has_lost_rows = recording.program.empty() && std::ranges::any_of(made, [&](const auto& call) {
                               const Series& now = recording.table(call_time.key);
                               return !now.contains(call.first) || std::ssize(now.at(call.first)) < recording.processes;
                             });
  for (const auto& failure : recording.failed_calls) {
    const std::string& row = failure.first;
    const auto is_form = [&](const auto& call) { return call.first == row || function_of(call.first) == row; };
    if (!baseline.failed_calls.contains(row) && (std::ranges::any_of(made, is_form) || has_lost_rows))
      found.push_back({row, failure.second});
  }
  return found;
}

Diagnosis diagnose(const std::vector<FailedCall>& failures) {
  return {StreamCause::failed_call,
          fmt::format("{}.{}", failures.front().text(),
                      failures.size() > 1 ? fmt::format(" {} calls fail in all.", failures.size()) : ""),
          {std::nullopt, failures.front().row, true, 1e30, Reproducer::calls}};
}

std::optional<Diagnosis> diagnose_calls(const Comparison& comparison) {
  std::optional<Diagnosis> found;
  for (const auto& [kind, cause, finding] : {std::tuple{Kind::call, StreamCause::slow_call, "A call is slower"},
                                             {Kind::waiting, StreamCause::busy_waiting, "Waiting burns the CPU"},
                                             {Kind::growth, StreamCause::memory_growth, "Memory grows"},
                                             {Kind::start, StreamCause::slow_start, "CUDA starts more slowly"}}) {
    const std::vector<Change> changes = regressions_of(comparison, kind);
    if (changes.empty()) continue;
    const std::string sentence = fmt::format(
        "{}: {}", finding, kind == Kind::call ? slower_calls(changes) : own_movement(changes.front()) + ".");
    if (found) {
      found->sentence += " " + sentence;
    } else {
      found = {cause, sentence, symptom_in_tour(changes.front())};
    }
  }
  return found;
}

std::vector<std::string> program_changes(const Recording& baseline, const Recording& recording) {
  std::multimap<double, std::string, std::greater<>> found;
  const double least_calls = least_change_in_calls(baseline);
  for (const char* key : {kernel_count, call_count}) {
    Series names = baseline.table(key);
    names.merge(Series{recording.table(key)});
    for (const auto& [name, counts] : names) {
      const Range before{baseline, key, name};
      const Range after{recording, key, name};
      const double difference = std::abs(after.most - before.most);
      // How often a program asks or polls depends on how long it must wait.
      const bool is_own = key == kernel_count || (before.is_steady() && after.is_steady() && !name.ends_with("Query") &&
                                                  difference > least_calls);
      if (is_own && before.is_apart_from(after)) {
        found.emplace(difference, fmt::format("{} is {} {:.0f} times, and was {:.0f} times", name,
                                              key == call_count ? "called" : "launched", after.most, before.most));
      } else if (key == kernel_count && has_other_size(baseline, recording, name)) {
        found.emplace(counts.front(), fmt::format("{} has {:.0f} threads, and had {:.0f}", name,
                                                  Range{recording, kernel_threads, name}.most,
                                                  Range{baseline, kernel_threads, name}.most));
      }
    }
  }
  std::vector<std::string> lines;
  lines.reserve(found.size());
  for (const auto& entry : found) lines.push_back(entry.second);
  return lines;
}

Diagnosis diagnose_program(const Recording& baseline, const Recording& recording, const Comparison& comparison) {
  std::vector<Change> kernels = regressions_of(comparison, Kind::kernel);
  std::erase_if(kernels, [&](const Change& each) { return has_other_size(baseline, recording, each.subject); });
  const std::vector<std::string> own = program_changes(baseline, recording);
  std::vector<std::pair<StreamCause, std::string>> parts;
  if (!own.empty())
    parts.emplace_back(StreamCause::program_changed, "The program's own calls have changed: " + own.front() + ".");
  if (!kernels.empty()) {
    const Change& worst = kernels.front();
    parts.emplace_back(StreamCause::slow_kernels,
                       fmt::format("Kernels are slower: {} went from {:.1f} to {:.1f} us ({:.1f}x){}.", worst.subject,
                                   worst.before, worst.after, worst.factor,
                                   kernels.size() > 1 ? fmt::format(", and {} more slowed", kernels.size() - 1) : ""));
  }
  // More work, or slower work, fills the queues and holds up the calls, so the driver is blamed only without those.
  const bool explained = !parts.empty();
  if (const auto calls = regressions_of(comparison, Kind::call); !calls.empty())
    parts.emplace_back(StreamCause::slow_call,
                       (explained ? "Beside that, " : "The driver is slower: ") + slower_calls(calls));
  for (const auto& [kind, cause, finding] :
       {std::tuple{Kind::overlap, StreamCause::lost_overlap, "The driver overlaps streams less"},
        {Kind::delay, StreamCause::slow_launches, "The driver starts work later"},
        {Kind::card, StreamCause::slower_card, "The card itself is slower"},
        {Kind::bus, StreamCause::slow_copies, "Large copies are slower"},
        {Kind::program, StreamCause::other, "No call or kernel accounts for it"}}) {
    const std::vector<Change> changes = regressions_of(comparison, kind);
    if (changes.empty()) continue;
    const bool follows = explained || (kind == Kind::program && !parts.empty());
    parts.emplace_back(
        cause, fmt::format("{} {}.", follows ? "And" : finding + std::string{":"}, own_movement(changes.front())));
  }
  Diagnosis diagnosis{parts.front().first, "", {}};
  for (const auto& part : parts) diagnosis.sentence += (diagnosis.sentence.empty() ? "" : " ") + part.second;
  if (own.empty()) diagnosis.sentence += " The program's own calls are as they were.";
  return diagnosis;
}

}  // namespace ltemimo::driver_check
