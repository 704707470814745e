#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>

#include "support/studies.hpp"

namespace ltemimo::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

/// Threads stand for processes. A message is sent only once it is received, as MPI may have it.
class Mailbox final : public Messenger {
 public:
  struct Post {
    std::mutex lock;
    std::condition_variable taken;
    std::array<std::deque<Message>, 3> queues;
    std::array<int, 3> runs_returned{};
  };

  Mailbox(Post& post, int process) : post_{post}, process_{process} {}

  [[nodiscard]] Place place() const override { return {process_, 3}; }
  void send(const Message& message) override {
    std::unique_lock held{post_.lock};
    post_.queues[message.process].push_back({process_, message.text});
    post_.runs_returned[process_] += message.text.find("metrics") == std::string::npos ? 0 : 1;
    post_.taken.wait(
        held, [&] { return std::ranges::count(post_.queues[message.process], process_, &Message::process) == 0; });
  }
  [[nodiscard]] std::optional<Message> receive() override {
    const std::scoped_lock held{post_.lock};
    std::deque<Message>& queue = post_.queues[process_];
    if (queue.empty()) return std::nullopt;
    Message first = std::move(queue.front());
    queue.pop_front();
    post_.taken.notify_all();
    return first;
  }

 private:
  Post& post_;
  int process_;
};

TEST(Sweep, RunsGoToWhoeverIsFreeButNotToAProcessWithOtherInputs) {
  Mailbox::Post post;
  const auto take_part = [&](int process, const Study& study, const std::filesystem::path& directory) {
    Mailbox mailbox{post, process};
    return sweep(study, directory, {one_by_one.engine, 1, &mailbox});
  };
  Study study = power_study();
  for (StudyVariant& variant : study.variants)
    variant.uplink_scheduler = [](const SchedulerPlace& /*place*/) { return nullptr; };
  Study other = study;
  other.variants[1].scenario.run.seed = 2;
  const auto helper = std::async(std::launch::async, take_part, 1, study, "");
  const auto stranger = std::async(std::launch::async, take_part, 2, other, "");
  // The leader's own first run lasts until the helper has done all the others.
  Study held_up = study;
  for (StudyVariant& variant : held_up.variants) {
    variant.uplink_scheduler = [&](const SchedulerPlace& /*place*/) {
      std::unique_lock held{post.lock};
      post.taken.wait(held, [&] { return post.runs_returned[1] == 5; });
      return nullptr;
    };
  }
  const Scratch scratch;
  EXPECT_THAT(take_part(0, held_up, scratch.path()).warnings, Contains(HasSubstr("Process 2 has another study")));
  EXPECT_THAT(post.runs_returned, ::testing::ElementsAre(0, 5, 0));
  EXPECT_EQ(scratch.read("sweep.csv"), fresh_csv(power_study()));
}

TEST(Sweep, WhatAnAilingProcessFailsIsDoneByAnother) {
  for (const int ailing : {0, 2}) {
    Mailbox::Post post;
    std::atomic<bool> has_failed{false};
    const Scratch scratch;
    const auto take_part = [&](int process) {
      Study study = power_study(5);
      for (StudyVariant& variant : study.variants) {
        variant.uplink_scheduler = [&](const SchedulerPlace& /*place*/) {
          if (process != ailing) {
            has_failed.wait(false);
            return nullptr;
          }
          has_failed = true;
          has_failed.notify_all();
          throw std::runtime_error{"no memory"};
        };
      }
      Mailbox mailbox{post, process};
      return sweep(study, scratch.path(), {one_by_one.engine, 2, &mailbox});
    };
    const std::array followers{std::async(std::launch::async, take_part, 1),
                               std::async(std::launch::async, take_part, 2)};
    const StudyResults results = take_part(0);
    EXPECT_THAT(results.warnings, Contains(HasSubstr("Process " + std::to_string(ailing) + " failed runs")));
    EXPECT_EQ(scratch.read("sweep.csv"), fresh_csv(power_study(5)));
  }
}

/// Two processes, of which the other is played by `reply`: it turns each message to it into the next one from it.
class Puppet final : public Messenger {
 public:
  using Reply = std::function<std::optional<std::string>(const std::string& text)>;

  Puppet(int process, std::optional<std::string> first, Reply reply)
      : process_{process}, next_{std::move(first)}, reply_{std::move(reply)} {}

  [[nodiscard]] Place place() const override { return {process_, 2}; }
  void send(const Message& message) override { next_ = reply_(message.text); }
  [[nodiscard]] std::optional<Message> receive() override {
    const std::optional<std::string> text = std::exchange(next_, std::nullopt);
    return text ? std::optional{Message{1 - process_, *text}} : std::nullopt;
  }

 private:
  int process_;
  std::optional<std::string> next_;
  Reply reply_;
};

constexpr std::chrono::milliseconds short_timeout{100};

TEST(Sweep, NoProcessWaitsForADeadOne) {
  // A follower asks for a run, and its leader never answers.
  std::string request;
  Puppet dead_leader{1, std::nullopt, [&](const std::string& text) {
                       request = text;
                       return std::nullopt;
                     }};
  EXPECT_THAT(
      [&] {
        sweep(power_study(), "", {one_by_one.engine, 1, &dead_leader, {}, short_timeout});
      },
      ::testing::ThrowsMessage<Error>(HasSubstr("Process 0 stopped answering")));

  // A follower dies before its first word, or with the run that it got for that request.
  for (const std::optional<std::string>& first : {std::optional<std::string>{}, std::optional{request}}) {
    std::string given;
    Puppet dead_follower{0, first, [&](const std::string& text) {
                           given = text;
                           return std::nullopt;
                         }};
    const Scratch scratch;
    const StudyResults results =
        sweep(power_study(), scratch.path(), {one_by_one.engine, 1, &dead_follower, {}, short_timeout});
    EXPECT_EQ(given, first ? "0" : "");
    EXPECT_THAT(results.warnings, Contains(HasSubstr("Process 1 stopped answering")));
    EXPECT_EQ(scratch.read("sweep.csv"), fresh_csv(power_study()));
  }
}

TEST(Sweep, AFollowerKeepsSpeakingThroughALongRun) {
  // Its run lasts until it has spoken 30 times, which is three timeouts.
  std::atomic<int> messages{0};
  Study study = power_study();
  for (StudyVariant& variant : study.variants) {
    variant.uplink_scheduler = [&](const SchedulerPlace& /*place*/) {
      for (int seen = 0; (seen = messages) < 30;) messages.wait(seen);
      return nullptr;
    };
  }
  bool returned = false;
  Puppet leader{1, std::nullopt, [&](const std::string& text) -> std::optional<std::string> {
                  const bool first = messages++ == 0;
                  messages.notify_all();
                  returned = returned || text.find("metrics") != std::string::npos;
                  if (text.starts_with(R"({"alive")")) return "-2";
                  if (text.starts_with(R"({"ask")")) return first ? "0" : "-1";
                  return std::nullopt;
                }};
  EXPECT_FALSE(sweep(study, "", {one_by_one.engine, 1, &leader, {}, short_timeout}).partial);
  EXPECT_TRUE(returned);
}

}  // namespace
}  // namespace ltemimo::testing
