#include "study/dispatch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "core/host/text.hpp"

// A follower sends {"ask": its fingerprint}, and gets a run's number, `no_run` or `ask_later`. While it has no room it
// sends {"alive"} now and then, and gets `ask_later`. It returns each run as {"run", "failed", "text"}, and ends with
// {"bye"}. It sends nothing while it awaits an answer, since sending may block.

namespace ltemimo::study {
namespace {

constexpr std::chrono::milliseconds poll_period{2};
constexpr int no_run = -1;
constexpr int ask_later = -2;  // One of the leader's own runs may yet fail, and need another process.

/// Silence is counted in polls, and not by the clock, so that a job may be suspended as a whole.
std::int64_t most_silent_polls(const SweepOptions& options) { return options.process_timeout / poll_period; }

class Leader {
 public:
  Leader(const Plan& plan, RunStore& store, Workers& workers, const SweepOptions& options)
      : plan_{plan},
        store_{store},
        workers_{workers},
        messenger_{options.messenger},
        most_silent_polls_{most_silent_polls(options)} {
    for (int process = 1; messenger_ != nullptr && process < messenger_->place().processes; ++process)
      followers_[process] = {};
    if (!followers_.empty()) fingerprint_ = plan.fingerprint();
    for (int run = 0; run < plan.runs(); ++run) {
      if (!store.records()[run]) waiting_.push_back(run);
    }
    const int kept = plan.runs() - static_cast<int>(waiting_.size());
    results_.progress = {plan.runs(), kept, kept};
    results_.warnings = store.warnings();
  }

  [[nodiscard]] const SweepProgress& progress() const { return results_.progress; }

  void stop() {
    closed_ = true;
    workers_.stop();
  }

  /// The result is whether anything is left to wait for.
  bool step() {
    while (const std::optional<RunEnd> end = workers_.take_ended()) finish(*end, 0);
    while (const auto message = followers_.empty() ? std::nullopt : messenger_->receive()) answer(*message);
    drop_the_silent();
    for (int run = 0; workers_.has_room() && (run = take(0)) != no_run;) workers_.start(run);
    return !workers_.is_idle() || !followers_.empty();
  }

  StudyResults results() && {
    const SweepProgress& counts = results_.progress;
    if (!write_error_.empty()) {
      throw Error{
          fmt::format("{} {} of {} runs are finished and kept. Make room, and the same command goes on from there.",
                      write_error_, counts.finished, counts.runs)};
    }
    for (const int run : waiting_) {
      if (mishaps_.contains(run) && mishaps_[run].contains(0)) give_up(run);
    }
    for (const auto& [process, cause] : unreliable_)
      results_.warnings.push_back(fmt::format("Process {} failed runs that another then finished: {}", process, cause));
    results_.partial = counts.finished + counts.failed < counts.runs;
    for (auto& [what, drops] : failures_) {
      std::ranges::sort(drops);
      results_.failures.push_back(fmt::format("{} failed in drop {}: {}",
                                              in_quotes(plan_.study.variants[what.first].name), fmt::join(drops, ", "),
                                              what.second));
    }
    return std::move(results_);
  }

 private:
  struct Follower {
    std::set<int> runs;  ///< Under way.
    std::int64_t silent_polls = 0;
  };

  /// After a failure to write, no more runs start.
  template <class Write>
  bool try_writing(const Write& write) try {
    write();
    return true;
  } catch (const Error& error) {
    write_error_ = error.what();
    closed_ = true;
    return false;
  }

  /// A failure may be the machine's, so a run goes on to another process: to two followers at most, and to this one.
  int take(int process) {
    const auto found = std::ranges::find_if(waiting_, [&](int run) {
      const auto tried = mishaps_.find(run);
      return tried == mishaps_.end() ||
             (!tried->second.contains(process) && (process == 0 || tried->second.size() < 2));
    });
    if (closed_ || found == waiting_.end() || !try_writing([&] { store_.reserve(*found); })) return no_run;
    const int run = *found;
    waiting_.erase(found);
    return run;
  }

  void finish(const RunEnd& end, int process) {
    if (end.failed) {
      std::map<int, std::string>& causes = mishaps_[end.run];
      causes[process] = end.text;
      causes.contains(0) && (causes.size() > 1 || followers_.empty()) ? give_up(end.run) : waiting_.push_back(end.run);
    } else if (!end.text.empty() && try_writing([&] { store_.keep(end.run, end.text); })) {
      ++results_.progress.finished;
      if (const auto tried = mishaps_.find(end.run); tried != mishaps_.end()) unreliable_.merge(tried->second);
    }
  }

  void drop_the_silent() {
    for (auto each = followers_.begin(); each != followers_.end();) {
      auto& [process, follower] = *each;
      if (++follower.silent_polls <= most_silent_polls_) {
        ++each;
        continue;
      }
      results_.warnings.push_back(
          fmt::format("Process {} stopped answering, and the study went on without it.", process));
      waiting_.insert(waiting_.end(), follower.runs.begin(), follower.runs.end());
      each = followers_.erase(each);
    }
  }

  void give_up(int run) {
    ++results_.progress.failed;
    failures_[{plan_.variant_of(run), mishaps_.at(run).at(0)}].push_back(plan_.drop_of(run));
  }

  void answer(const Messenger::Message& message) {
    const nlohmann::json json = nlohmann::json::parse(message.text);
    const auto found = followers_.find(message.process);
    if (found == followers_.end()) {  // It was taken for dead, and its runs are another's.
      if (json.contains("ask") || json.contains("alive")) messenger_->send({message.process, std::to_string(no_run)});
      return;
    }
    Follower& follower = found->second;
    follower.silent_polls = 0;
    if (json.contains("alive")) return messenger_->send({message.process, std::to_string(ask_later)});
    if (json.contains("run")) {
      follower.runs.erase(json["run"].get<int>());
      return finish({json["run"], json["failed"], json["text"]}, message.process);
    }
    if (json.contains("bye")) {
      waiting_.insert(waiting_.end(), follower.runs.begin(), follower.runs.end());  // Whose results were lost.
      followers_.erase(found);
      return;
    }
    const bool agrees = json.at("ask") == fingerprint_;
    if (!agrees) {
      results_.warnings.push_back(fmt::format(
          "Process {} has another study, input file, back end or version, and was given no run.", message.process));
    }
    const int run = agrees ? take(message.process) : no_run;
    if (run != no_run) follower.runs.insert(run);
    const bool may_be_needed = agrees && !closed_ && (!workers_.is_idle() || !waiting_.empty());
    messenger_->send({message.process, std::to_string(run == no_run && may_be_needed ? ask_later : run)});
  }

  const Plan& plan_;
  RunStore& store_;
  Workers& workers_;
  Messenger* messenger_;
  std::int64_t most_silent_polls_;
  std::map<int, Follower> followers_;  // By process. Those that are alive, and have not said goodbye.
  std::string fingerprint_;
  std::deque<int> waiting_;
  bool closed_ = false;
  std::map<int, std::map<int, std::string>> mishaps_;  // Causes, by run and process.
  std::map<int, std::string> unreliable_;              // The first cause, by process.
  std::string write_error_;
  std::map<std::pair<int, std::string>, std::vector<int>> failures_;  // Drops, by variant and cause.
  StudyResults results_;
};

}  // namespace

StudyResults lead(const Plan& plan, RunStore& store, Workers& workers, const SweepOptions& options) {
  Leader leader{plan, store, workers, options};
  for (bool going = true;; std::this_thread::sleep_for(poll_period)) {
    if (options.on_progress && !options.on_progress(leader.progress())) leader.stop();
    if (!going) return std::move(leader).results();
    going = leader.step();
  }
}

bool follow(const Plan& plan, Workers& workers, const SweepOptions& options) {
  Messenger& messenger = *options.messenger;
  const auto tell = [&](const nlohmann::json& json) { messenger.send({0, json.dump()}); };
  const std::string fingerprint = plan.fingerprint();
  bool asked = false;
  bool more = true;
  bool stopped = false;
  std::int64_t silent_polls = 0;  // Since it last asked.
  for (; asked || (more && !stopped) || !workers.is_idle(); std::this_thread::sleep_for(poll_period)) {
    stopped = stopped || (options.on_progress && !options.on_progress({plan.runs()}));
    if (stopped) workers.stop();

    if (const auto answer = asked ? messenger.receive() : std::nullopt) {
      asked = false;
      const int run = std::stoi(answer->text);
      more = more && run != no_run;
      if (run == ask_later) std::this_thread::sleep_for(10 * poll_period);
      if (run >= 0 && !stopped) workers.start(run);
    }
    while (const std::optional<RunEnd> end = asked ? std::nullopt : workers.take_ended())
      tell({{"run", end->run}, {"failed", end->failed}, {"text", to_valid_utf8(end->text)}});
    if (++silent_polls > most_silent_polls(options) && asked)
      throw Error{
          "Process 0 stopped answering. The runs that it has kept are safe, and the same command goes on from there."};
    const bool wants_run = more && !stopped && workers.has_room();
    if (!asked && (wants_run || silent_polls > most_silent_polls(options) / 10)) {
      wants_run ? tell({{"ask", fingerprint}}) : tell({{"alive", true}});
      asked = true;
      silent_polls = 0;
    }
  }
  tell({{"bye", true}});
  return stopped;
}

}  // namespace ltemimo::study
