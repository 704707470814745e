// From one or two recordings to a verdict.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "driver_check/call_findings.hpp"
#include "driver_check/disturbance.hpp"
#include "driver_check/notes.hpp"
#include "driver_check/vendor_case.hpp"

namespace ltemimo {
namespace driver_check {
namespace {

constexpr std::size_t changes_shown = 8;
constexpr const char* advice = " Record more processes, on a quiet machine.";

class Judge {
 public:
  Judge(const Recording& recording, const Recording* baseline, const StreamThresholds& thresholds)
      : recording_{recording}, baseline_{baseline}, thresholds_{thresholds} {}

  StreamReport decide() {
    report_.notes = notes_on(recording_, baseline_);
    if (recording_.fault) {
      check_faults();
      return condemn(diagnose(*recording_.fault));
    }
    if (baseline_ != nullptr &&
        !require("The recordings are comparable", StreamVerdict::not_comparable, mismatch(*baseline_, recording_))) {
      if (const StreamReport alone = Judge{recording_, nullptr, {}}.decide();
          alone.verdict == StreamVerdict::regression)
        report_.notes.insert(report_.notes.begin(), "Judged alone, the recording is a regression. " + alone.summary);
      return report_;
    }
    if (recording_.matrix != matrix_number) {
      require("The matrix is known", StreamVerdict::not_comparable,
              fmt::format("The recording ran matrix {}, and this ltemimo judges matrix {}.", recording_.matrix,
                          matrix_number));
      return report_;
    }
    if (!require("There are enough samples", StreamVerdict::inconclusive, lack_of_samples(recording_, "recording")))
      return report_;
    check_faults();
    if (baseline_ != nullptr && require("The baseline has enough samples", StreamVerdict::inconclusive,
                                        lack_of_samples(*baseline_, "baseline")))
      comparison_.emplace(*baseline_, recording_, thresholds_);
    if (recording_.program.empty()) check_rules();
    const std::vector<FailedCall> failures = comparison_ ? check_failures() : std::vector<FailedCall>{};
    if (comparison_) check_figures();
    if (!failures.empty()) return condemn(diagnose(failures));
    if (!report_.changes.empty()) {
      const Diagnosis diagnosis = diagnose_slowness();
      const std::optional<Disturbance> disturbance =
          find_disturbance(diagnosis.cause, recording_, baseline_, comparison_ ? &*comparison_ : nullptr);
      return disturbance ? suspend(*disturbance) : condemn(diagnosis);
    }
    if (comparison_) {
      if (const std::string late = comparison_->late_callbacks(); !late.empty()) {
        report_.notes.push_back(fmt::format(
            "Callbacks come later, but by less than the {} us each that a healthy host can add. The worst is {}.",
            thresholds_.callback_us, late));
      }
      const std::string doubt = comparison_->doubt();
      const auto disturbance = find_disturbance(StreamCause::other, recording_, baseline_, &*comparison_);
      if (!doubt.empty() && disturbance) return suspend(*disturbance);
      require("The samples agree well enough", StreamVerdict::inconclusive, doubt.empty() ? "" : doubt + advice);
    }
    if (baseline_ == nullptr && report_.verdict == StreamVerdict::inconclusive) {
      if (const auto disturbance = find_disturbance(StreamCause::other, recording_, nullptr, nullptr))
        return suspend(*disturbance);
    }
    if (report_.verdict == StreamVerdict::pass) report_.summary = summary_of_pass();
    return report_;
  }

 private:
  [[nodiscard]] std::string summary_of_pass() const {
    if (!comparison_)
      return recording_.program.empty() ? "Everything that must hold on a healthy driver holds."
                                        : "The program ran to its end each time. To judge its speed, give a baseline.";
    std::string summary = fmt::format("None of {} figures has regressed from the baseline.", comparison_->size());
    if (!excused_.empty())
      summary += fmt::format(" But the baseline is not healthy either, in {}.", excused_.front().text());
    if (const std::vector<std::string> own = program_changes(*baseline_, recording_); !own.empty())
      summary += fmt::format(" But the program's own calls have changed: {}.", own.front());
    return summary;
  }

  /// A slow call also slows the cases that make it, so it leads unless they show something more.
  [[nodiscard]] Diagnosis diagnose_slowness() const {
    if (!recording_.program.empty()) return diagnose_program(*baseline_, recording_, *comparison_);
    std::optional<Diagnosis> first = diagnose(recording_, breaches_, comparison_ ? &*comparison_ : nullptr);
    std::optional<Diagnosis> second = comparison_ ? diagnose_calls(*comparison_) : std::nullopt;
    if (!first || (second && first->cause == StreamCause::other)) return *second;
    if (second) first->sentence += " " + second->sentence;
    return *first;
  }

  /// A check that passes if there is no `problem`. The first that does not pass gives the verdict, unless `condemn`
  /// does.
  bool require(const char* name, StreamVerdict otherwise, const std::string& problem) {
    report_.checks.push_back({name, problem.empty() ? StreamVerdict::pass : otherwise, problem});
    if (!problem.empty() && report_.verdict == StreamVerdict::pass) {
      report_.verdict = otherwise;
      report_.summary = problem;
    }
    return problem.empty();
  }

  void check_faults() {
    for (const auto& [cause, name] : {std::pair{StreamCause::hang, "Nothing hangs"},
                                      {StreamCause::crash, "Nothing crashes"},
                                      {StreamCause::wrong_callbacks, "Each callback fires once, in its stream's order"},
                                      {StreamCause::wrong_results, "Results match serial execution"}}) {
      if (!recording_.program.empty() && cause != StreamCause::hang && cause != StreamCause::crash) continue;
      // A fault ends the recording, so the other checks were not finished.
      if (!recording_.fault || recording_.fault->cause == cause)
        require(name, StreamVerdict::regression, recording_.fault ? recording_.fault->what : "");
    }
  }

  /// A rule that the baseline breaks as well is a trait of the machine, and its figures are still compared.
  void excuse_old_breaches(std::vector<Breach>& breaches) {
    const std::vector<Breach> old = find_breaches(*baseline_);
    const auto is_old = [&](const Breach& breach) {
      return std::ranges::any_of(old,
                                 [&](const Breach& before) { return before.proven && before.where == breach.where; });
    };
    std::ranges::copy_if(breaches, std::back_inserter(excused_), is_old);
    std::erase_if(breaches, is_old);
  }

  void check_rules() {
    std::vector<Breach> breaches = find_breaches(recording_);
    if (comparison_) excuse_old_breaches(breaches);
    std::ranges::copy_if(breaches, std::back_inserter(breaches_), &Breach::proven);
    for (const auto& [rule, name] :
         {std::pair{StreamCause::interleaving, "Interleaving costs at most about the sum of its directions"},
          {StreamCause::lost_overlap, "Kernels on different streams overlap"}}) {
      const auto proven = std::ranges::find(breaches_, rule, &Breach::rule);
      const auto suspected = std::ranges::find(breaches, rule, &Breach::rule);
      if (proven != breaches_.end()) {
        require(name, StreamVerdict::regression, proven->text());
      } else if (const auto excused = std::ranges::find(excused_, rule, &Breach::rule); excused != excused_.end()) {
        report_.checks.push_back(
            {name, StreamVerdict::inconclusive, "The baseline breaks it too, in " + excused->text()});
      } else {
        require(name, StreamVerdict::inconclusive,
                suspected == breaches.end()
                    ? ""
                    : fmt::format("Some processes break this rule and some do not, as in {}: {}.{}",
                                  suspected->where.id(), name, advice));
      }
    }
    list_worst(breaches_);
  }

  std::vector<FailedCall> check_failures() {
    std::vector<FailedCall> failures = newly_failed_calls(*baseline_, recording_);
    if (comparison_->covers(Kind::call) || !failures.empty())
      require("No call has begun to fail", StreamVerdict::regression, failures.empty() ? "" : failures.front().text());
    list_worst(failures);
    return failures;
  }

  void check_figures() {
    const std::vector<Change> regressions = comparison_->regressions();
    for (const auto& [kind, name] : {std::pair{Kind::card, "The card is no slower"},
                                     {Kind::bus, "Large copies are no slower"},
                                     {Kind::throughput, "The time per TTI is no longer"},
                                     {Kind::enqueue, "Enqueue calls are no slower"},
                                     {Kind::latency, "Median latencies are no longer"},
                                     {Kind::tail, "Tails are no longer"},
                                     {Kind::overlap, "Overlap is no less"},
                                     {Kind::call, "No call is slower"},
                                     {Kind::kernel, "No kernel is slower"},
                                     {Kind::delay, "Work starts no later"},
                                     {Kind::program, "A run takes no longer"},
                                     {Kind::start, "The start and the first launch are no slower"},
                                     {Kind::waiting, "Waiting takes no more of the CPU"},
                                     {Kind::growth, "Memory grows no faster"}}) {
      if (!comparison_->covers(kind)) continue;
      const auto worst = std::ranges::find(regressions, kind, [](const Change& change) { return change.figure->kind; });
      require(name, StreamVerdict::regression, worst == regressions.end() ? "" : worst->text());
    }
    list_worst(regressions);
  }

  template <class Finding>
  void list_worst(const std::vector<Finding>& findings) {
    for (std::size_t i = 0; i < std::min(findings.size(), changes_shown); ++i)
      report_.changes.push_back(findings[i].text());
    if (findings.size() > changes_shown)
      report_.changes.push_back(fmt::format("and {} more", findings.size() - changes_shown));
  }

  /// The figures still say what moved, but nothing is held against the driver.
  StreamReport suspend(const Disturbance& disturbance) {
    for (StreamCheck& check : report_.checks) {
      if (check.verdict == StreamVerdict::regression) check.verdict = StreamVerdict::inconclusive;
    }
    report_.checks.push_back(
        {"Nothing else slows the card or the host", StreamVerdict::inconclusive, disturbance.sentence});
    report_.verdict = StreamVerdict::inconclusive;
    report_.cause = disturbance.cause;
    report_.summary = disturbance.sentence;
    return report_;
  }

  StreamReport condemn(Diagnosis diagnosis) {
    // Nothing of ours can stand in for a program of the user's.
    if (!recording_.program.empty()) diagnosis.symptom.reproducer = Reproducer::none;
    report_.verdict = StreamVerdict::regression;
    report_.cause = diagnosis.cause;
    report_.summary = diagnosis.sentence;
    report_.reproducer = reproducer_source(diagnosis.symptom);
    report_.vendor_report = vendor_report(report_, diagnosis.symptom, recording_, baseline_);
    return report_;
  }

  const Recording& recording_;
  const Recording* baseline_;
  StreamThresholds thresholds_;
  std::optional<Comparison> comparison_;
  std::vector<Breach> breaches_;  // Those that are proven.
  std::vector<Breach> excused_;
  StreamReport report_;
};

}  // namespace
}  // namespace driver_check

StreamReport judge_streams(const StreamRecording& recording) {
  return driver_check::Judge{recording.data(), nullptr, {}}.decide();
}

StreamReport compare_streams(const StreamRecording& baseline, const StreamRecording& recording,
                             const StreamThresholds& thresholds) {
  for (const double threshold : {thresholds.relative_pct, thresholds.absolute_us, thresholds.callback_us}) {
    if (!std::isfinite(threshold) || threshold < 0)
      throw InputError{fmt::format("A threshold is {}. It must be 0 or more.", threshold)};
  }
  return driver_check::Judge{recording.data(), &baseline.data(), thresholds}.decide();
}

}  // namespace ltemimo
