// Names a regression's cause by what it spares. A fault of interleaving spares each direction alone, one of callbacks
// spares polling, and stalls spare the medians.

#include "driver_check/diagnosis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace ltemimo::driver_check {
namespace {

/// A reproducer cannot hold the simulator's kernels, so a case without them serves it better.
template <class Finding>
const Finding& worst_of(const std::vector<Finding>& findings) {
  const auto found = std::ranges::find_if(findings, [](const Finding& finding) {
    return std::optional<Case>{finding.where}.value_or(Case{}).work != Work::real;
  });
  return found == findings.end() ? findings.front() : *found;
}

Symptom symptom_of(const Change& change) {
  return {change.where, change.figure->key, change.figure->more_is_worse, std::sqrt(change.before * change.after)};
}

template <class Finding, class Test>
std::vector<Finding> those(std::vector<Finding> findings, const Test& test) {
  std::erase_if(findings, std::not_fn(test));
  return findings;
}

std::string movement(const Change& change) {
  return fmt::format("{} went from {:.1f} to {:.1f} {} ({:.1f}x{})", change.figure->words, change.before, change.after,
                     change.figure->unit, change.factor, change.where ? ", in " + change.where->id() : "");
}

Diagnosis diagnose_interleaving(const Recording& recording, const std::vector<Breach>& breaches) {
  const auto any = [&](const auto& test) { return std::ranges::any_of(breaches, test, &Breach::where); };
  const auto with = [&](Work work) { return any([work](const Case& where) { return where.work == work; }); };
  const auto by = [&](LaunchMode launch) {
    return any([launch](const Case& where) { return where.launch == launch; });
  };
  const auto [smallest, largest] =
      std::ranges::minmax(breaches, {}, [](const Breach& each) { return each.where.streams; });
  const Breach& worst = worst_of(breaches);
  const std::optional<double> copies = interleaving_cost(recording, worst.where.with(Work::copies));
  return {StreamCause::interleaving,
          fmt::format(
              "Interleaved launches are up to {:.1f}x slower than the two directions alone put together{}, "
              "{} streams, {}{}. This points to the cost of switching between streams in the driver.",
              breaches.front().measured, with(Work::empty) ? ", also with empty kernels" : "",
              fmt::format(fmt::runtime(smallest.where.streams == largest.where.streams ? "with {0} + {0}"
                                                                                       : "from {0} + {0} to {1} + {1}"),
                          smallest.where.streams, largest.where.streams),
              !by(LaunchMode::graph)   ? "but not in graphs"
              : by(LaunchMode::single) ? "singly and in graphs"
                                       : "in graphs only",
              with(Work::copies)                           ? "; so are copies"
              : copies && *copies < interleaving_allowance ? "; copies are unaffected"
                                                           : ""),
          {worst.where, "interleaving", true, std::sqrt(worst.measured * worst.limit)}};
}

/// Whether the host is too slow to keep long kernels on every stream, which is not the device's fault.
bool starves(const Recording& recording, const Case& where) {
  return !launches_block(recording, where) &&
         geometric_mean(*recording.samples(where, enqueue_median)) * where.all_streams() >= 4 * kernel_us(where.work);
}

/// What all the regressions of the cases have in common, as a sentence.
std::string scope_of(const std::vector<Change>& changes) {
  const Case first = *changes.front().where;
  if (std::ranges::all_of(changes, [&](const Change& change) { return change.where == first; }))
    return " No other case shows it.";
  const auto shared = [&](auto Case::*trait) {
    return std::ranges::all_of(changes, [&](const Change& change) { return (*change.where).*trait == first.*trait; });
  };
  std::vector<std::string> limits;
  if (shared(&Case::traffic))
    limits.emplace_back(
        std::array{"in the downlink", "in the uplink", "when interleaved"}[static_cast<int>(first.traffic)]);
  // Only pools of 4 are polled, and the allowance for callbacks may hide the same change in all others.
  const bool polled = shared(&Case::completion) && first.completion == Completion::polling;
  if (shared(&Case::streams) && !polled) limits.push_back(fmt::format("in pools of {}", first.streams));
  if (shared(&Case::launch))
    limits.emplace_back(first.launch == LaunchMode::graph ? "with graphs" : "with single launches");
  return limits.empty() ? "" : fmt::format(" It shows only {}.", fmt::join(limits, ", "));
}

Diagnosis diagnose_overlap(const Recording& recording, const Case& where, double limit) {
  const auto mean = [&](const Case& of, const Figure& figure) {
    return geometric_mean(*recording.samples(of, figure));
  };
  const Symptom symptom{where, overlap.key, false, limit};
  if (launches_block(recording, where)) {
    return {StreamCause::blocking_launches,
            fmt::format("Launches block until their kernels end: it takes {:.0f} us to enqueue {} us of kernels, and "
                        "streams do not overlap. This points to synchronous launches, as under CUDA_LAUNCH_BLOCKING=1 "
                        "or a debugger.",
                        mean(where, enqueue_median), 4 * kernel_us(where.work)),
            symptom};
  }
  if (starves(recording, where)) {
    return {StreamCause::slow_launches,
            fmt::format("The enqueue calls take {:.0f} us a job, which starves the streams of work. This points to the "
                        "driver's launch path, or a slow host.",
                        mean(where, enqueue_median)),
            symptom};
  }
  Case in_graphs = where;
  in_graphs.launch = LaunchMode::graph;
  const bool hidden = recording.samples(in_graphs, overlap) != nullptr && mean(in_graphs, overlap) > limit;
  return {
      StreamCause::lost_overlap,
      fmt::format(
          "Kernels on different streams have lost their overlap: {:.1f} run at once on {} streams, though launches "
          "do not block{}. This points to streams that share a hardware queue, as under CUDA_DEVICE_MAX_CONNECTIONS=1.",
          mean(where, overlap), where.all_streams(), hidden ? " and graphs still overlap" : ""),
      symptom};
}

/// The regressions of the cases that are at least half as large as the largest, on a logarithmic scale.
class LeadingChanges {
 public:
  LeadingChanges(const Comparison& comparison, std::vector<Change> regressions)
      : comparison_{comparison}, changes_{std::move(regressions)} {
    const double least = std::sqrt(changes_.front().least_factor);
    std::erase_if(changes_, [&](const Change& change) { return change.least_factor < least; });
  }

  [[nodiscard]] Diagnosis diagnose() const {
    const auto tails = those(changes_, [](const Change& change) { return change.figure->kind == Kind::tail; });
    const auto enqueues = those(changes_, [](const Change& change) { return change.figure == &enqueue_median; });
    if (spare(&LeadingChanges::each_direction))
      return named(StreamCause::interleaving, changes_,
                   "Interleaved launches are slower, and each direction alone is little affected",
                   "the cost of switching between streams in the driver");
    if (spare(&LeadingChanges::polling))
      return named(StreamCause::slow_callbacks, changes_,
                   "Callbacks are slower, and completion by polling is little affected",
                   "the driver's delivery of host functions");
    if (spare(&LeadingChanges::median))
      return named(StreamCause::stalls, tails, "A few jobs stall, and the typical one is little affected",
                   std::ranges::count(tails, &enqueue_tail, &Change::figure) > 0
                       ? "intermittent stalls in the launch calls"
                       : "intermittent stalls after the launch calls");
    if (!enqueues.empty())
      return named(StreamCause::slow_launches, enqueues, "The enqueue calls are slower",
                   "the driver's launch path, or a slower host");
    if (spare(&LeadingChanges::fixed_kernels))
      return named(StreamCause::slow_kernels, changes_,
                   "The simulator's kernels are slower, and fixed-length ones and the card are little affected",
                   "their code, the driver's compiler or cuBLAS");
    const auto of_copies = those(changes_, [](const Change& change) { return change.where->work == Work::copies; });
    if (!of_copies.empty() && !spare(&LeadingChanges::copies) && copies_outdo_kernels())
      return named(StreamCause::slow_copies, of_copies, "Jobs with no kernels have slowed most",
                   "the handling of small copies");
    return named(StreamCause::other, changes_, "Jobs are slower, and no one part of them stands out",
                 "the host's speed, or the scheduling of work on the device");
  }

 private:
  /// The factor of the figure that differs from a change's in one respect. One that has no such twin gives its own.
  using Twin = std::optional<double> (LeadingChanges::*)(const Change&) const;

  static Diagnosis named(StreamCause cause, const std::vector<Change>& changes, const char* finding,
                         const char* suspect) {
    const Change& worst = worst_of(changes);
    return {cause, fmt::format("{}: {}. This points to {}.", finding, movement(worst), suspect), symptom_of(worst)};
  }

  /// Whether most twins moved by less than half as much.
  [[nodiscard]] bool spare(Twin twin) const {
    std::vector<double> shares;
    for (const Change& change : changes_) {
      if (const auto factor = (this->*twin)(change)) shares.push_back(std::log(*factor) / std::log(change.factor));
    }
    const auto spared = std::ranges::count_if(shares, [](double share) { return share < 0.5; });
    return 2 * spared > std::ssize(shares);
  }

  /// A cost that every job pays for its copies shrinks, as a factor, beside kernels that take time.
  [[nodiscard]] bool copies_outdo_kernels() const {
    const Case serial{.streams = 1};
    return comparison_.factor(serial.with(Work::copies), tti_time) >
           std::pow(comparison_.factor(serial, tti_time).value_or(1), 1.5);
  }

  [[nodiscard]] std::optional<double> each_direction(const Change& change) const {
    return std::max(comparison_.factor(change.where->with(Traffic::downlink), *change.figure),
                    comparison_.factor(change.where->with(Traffic::uplink), *change.figure));
  }

  [[nodiscard]] std::optional<double> polling(const Change& change) const {
    Case twin = *change.where;
    twin.completion = Completion::polling;
    return comparison_.factor(twin, *change.figure);
  }

  [[nodiscard]] std::optional<double> median(const Change& change) const {
    if (change.figure->kind != Kind::tail) return change.factor;
    return comparison_.factor(*change.where, change.figure == &enqueue_tail ? enqueue_median : latency_median);
  }

  [[nodiscard]] std::optional<double> fixed_kernels(const Change& change) const {
    if (change.where->work != Work::real) return change.factor;
    return comparison_.factor(change.where->with(Work::fixed), *change.figure);
  }

  [[nodiscard]] std::optional<double> copies(const Change& change) const {
    return comparison_.factor(change.where->with(Work::copies), *change.figure);
  }

  const Comparison& comparison_;
  std::vector<Change> changes_;
};

}  // namespace

Diagnosis diagnose(const Fault& fault) {
  if (fault.where == running_the_program) {
    return {fault.cause,
            fmt::format("The program {}. {}", fault.cause == StreamCause::hang ? "hung" : "failed", fault.what),
            {}};
  }
  const auto found = std::ranges::find(matrix(), fault.where, &Case::id);
  const bool in_tour =
      fault.where.starts_with("calling ") || fault.where.starts_with("trying ") || fault.where.starts_with("timing ");
  const char* finding = fault.cause == StreamCause::hang              ? "The GPU or its driver hung"
                        : fault.cause == StreamCause::crash           ? "The probe crashed"
                        : fault.cause == StreamCause::wrong_callbacks ? "Callbacks are lost, repeated or out of order"
                                                                      : "Results are wrong";
  return {fault.cause,
          fmt::format("{} {} {}. {}", finding, found == matrix().end() ? "while" : "in", fault.where, fault.what),
          in_tour ? Symptom{.reproducer = Reproducer::calls} : Symptom{found == matrix().end() ? Case{} : *found}};
}

std::optional<Diagnosis> diagnose(const Recording& recording, const std::vector<Breach>& breaches,
                                  const Comparison* comparison) {
  const auto is_judged_here = [](const Change& change) { return change.where || change.figure->is_control(); };
  const std::vector<Change> regressions =
      comparison == nullptr ? std::vector<Change>{} : those(comparison->regressions(), is_judged_here);
  const auto of_kind = [&](Kind kind) {
    return those(regressions, [kind](const Change& change) { return change.figure->kind == kind; });
  };
  const auto of_rule = [&](StreamCause rule) {
    return those(breaches, [rule](const Breach& breach) { return breach.rule == rule; });
  };

  if (const std::vector<Breach> interleaving = of_rule(StreamCause::interleaving); !interleaving.empty())
    return diagnose_interleaving(recording, interleaving);
  const auto of_cases =
      those(regressions, [](const Change& change) { return change.where && change.figure != &overlap; });
  if (const std::vector<Breach> serial = of_rule(StreamCause::lost_overlap);
      !serial.empty() && (of_cases.empty() || !starves(recording, serial.front().where)))
    return diagnose_overlap(recording, serial.front().where, serial.front().limit);

  // A control explains the cases only if it has moved at least half as much, on a logarithmic scale.
  const std::vector<Change> paces = of_kind(Kind::throughput);
  const auto explains = [&](const std::vector<Change>& moved) {
    return !moved.empty() && (paces.empty() || moved.front().least_factor >= std::sqrt(paces.front().least_factor));
  };
  if (const std::vector<Change> card = of_kind(Kind::card); explains(card)) {
    return Diagnosis{
        StreamCause::slower_card,
        fmt::format("The card itself is slower, by its own clock: {}. This points to its memory's clock, or "
                    "to how the driver maps memory.",
                    movement(card.front())),
        symptom_of(card.front())};
  }
  if (const std::vector<Change> bus = of_kind(Kind::bus); explains(bus)) {
    return Diagnosis{StreamCause::slow_copies,
                     fmt::format("Large copies are slower: {}. This points to the link between the host and the card.",
                                 movement(bus.front())),
                     symptom_of(bus.front())};
  }
  if (comparison == nullptr || regressions.empty()) return std::nullopt;
  if (const Change& worst = regressions.front(); worst.evidence != Evidence::own) {
    return Diagnosis{
        StreamCause::other,
        worst.evidence == Evidence::all_cases
            ? fmt::format("All cases are a little slower, also those that the card paces: {}. This points to the "
                          "scheduling of work on the device.",
                          movement(worst))
            : fmt::format("A case is slower, and those most like it are not: {}. This points to the driver's path "
                          "for that kind of job.",
                          movement(worst)),
        symptom_of(worst)};
  }
  if (regressions.front().figure == &overlap)
    return diagnose_overlap(recording, *regressions.front().where, symptom_of(regressions.front()).limit);
  Diagnosis diagnosis = LeadingChanges{*comparison, of_cases}.diagnose();
  diagnosis.sentence += scope_of(of_cases);
  return diagnosis;
}

}  // namespace ltemimo::driver_check
