#include "study/dispatch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <thread>

#include "io/text.hpp"

// A follower sends {"ask": its fingerprint}, and gets a run's number, or -1 when there are no more. It returns each as
// {"run", "failed", "text"}, and ends with {"bye"}.

namespace ltemimo::study {
namespace {

constexpr std::chrono::milliseconds poll_period{2};
constexpr int no_run = -1;

class Leader {
 public:
  Leader(const Plan& plan, RunStore& store, Crew& crew, Messenger* messenger)
      : plan_{plan},
        store_{store},
        crew_{crew},
        messenger_{messenger},
        followers_{messenger == nullptr ? 0 : messenger->place().processes - 1},
        fingerprint_{followers_ > 0 ? plan.fingerprint() : ""} {
    const auto kept = static_cast<int>(plan.runs() - std::ranges::count_if(store.records(), std::logical_not{}));
    results_.progress = {plan.runs(), kept, kept};
    results_.warnings = store.warnings();
  }

  [[nodiscard]] const SweepProgress& progress() const { return results_.progress; }

  void stop() {
    next_ = plan_.runs();
    crew_.stop();
  }

  /// The result is whether anything is left to wait for.
  bool step() {
    while (const std::optional<RunEnd> end = crew_.take_ended()) finish(*end);
    for (int run = 0; crew_.has_room() && (run = take()) != no_run;) crew_.start(run);
    while (const auto message = followers_ > 0 ? messenger_->receive() : std::nullopt) answer(*message);
    return !crew_.is_idle() || followers_ > 0;
  }

  StudyResults results() && {
    const SweepProgress& counts = results_.progress;
    if (!write_error_.empty()) {
      throw Error{
          fmt::format("{} {} of {} runs are finished and kept. Make room, and the same command goes on from there.",
                      write_error_, counts.finished, counts.runs)};
    }
    results_.interrupted = counts.finished + counts.failed < counts.runs;
    for (auto& [what, drops] : failures_) {
      std::ranges::sort(drops);
      results_.failures.push_back(fmt::format("{} failed in drop {}: {}",
                                              in_quotes(plan_.study.variants[what.first].name), fmt::join(drops, ", "),
                                              what.second));
    }
    return std::move(results_);
  }

 private:
  /// After a failure to write, no more runs start.
  template <class Write>
  bool try_writing(const Write& write) try {
    write();
    return true;
  } catch (const Error& error) {
    write_error_ = error.what();
    next_ = plan_.runs();
    return false;
  }

  int take() {
    while (next_ < plan_.runs() && store_.records()[next_]) ++next_;
    return next_ < plan_.runs() && try_writing([&] { store_.reserve(next_); }) ? next_++ : no_run;
  }

  void finish(const RunEnd& end) {
    if (end.failed) {
      ++results_.progress.failed;
      failures_[{plan_.variant_of(end.run), end.text}].push_back(plan_.drop_of(end.run));
    } else if (!end.text.empty() && try_writing([&] { store_.keep(end.run, end.text); })) {
      ++results_.progress.finished;
    }
  }

  void answer(const Messenger::Message& message) {
    const nlohmann::json json = nlohmann::json::parse(message.text);
    if (json.contains("run")) return finish({json["run"], json["failed"], json["text"]});
    if (json.contains("bye")) {
      --followers_;
      return;
    }
    const bool agrees = json.at("ask") == fingerprint_;
    if (!agrees) {
      results_.warnings.push_back(fmt::format(
          "Process {} has another study, input file, back end or version, and was given no run.", message.process));
    }
    messenger_->send({message.process, std::to_string(agrees ? take() : no_run)});
  }

  const Plan& plan_;
  RunStore& store_;
  Crew& crew_;
  Messenger* messenger_;
  int followers_;  // That have not said goodbye.
  std::string fingerprint_;
  int next_ = 0;
  std::string write_error_;
  std::map<std::pair<int, std::string>, std::vector<int>> failures_;  // Drops, by variant and cause.
  StudyResults results_;
};

}  // namespace

StudyResults lead(const Plan& plan, RunStore& store, Crew& crew, const SweepOptions& options) {
  Leader leader{plan, store, crew, options.messenger};
  for (bool going = true;; std::this_thread::sleep_for(poll_period)) {
    if (options.on_progress && !options.on_progress(leader.progress())) leader.stop();
    if (!going) return std::move(leader).results();
    going = leader.step();
  }
}

bool follow(const Plan& plan, Crew& crew, const SweepOptions& options) {
  Messenger& messenger = *options.messenger;
  const auto tell = [&](const nlohmann::json& json) { messenger.send({0, json.dump()}); };
  const std::string fingerprint = plan.fingerprint();
  bool asked = false;
  bool more = true;
  bool stopped = false;
  for (; asked || (more && !stopped) || !crew.is_idle(); std::this_thread::sleep_for(poll_period)) {
    stopped = stopped || (options.on_progress && !options.on_progress({plan.runs()}));
    if (stopped) crew.stop();
    while (const std::optional<RunEnd> end = crew.take_ended())
      tell({{"run", end->run}, {"failed", end->failed}, {"text", to_valid_utf8(end->text)}});
    if (const auto answer = asked ? messenger.receive() : std::nullopt) {
      asked = false;
      const int run = std::stoi(answer->text);
      more = run != no_run;
      if (more && !stopped) crew.start(run);
    }
    if (!asked && more && !stopped && crew.has_room()) {
      tell({{"ask", fingerprint}});
      asked = true;
    }
  }
  tell({{"bye", true}});
  return stopped;
}

}  // namespace ltemimo::study
