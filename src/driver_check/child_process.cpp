#include "driver_check/child_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <ltemimo/errors.hpp>
#include <thread>

namespace ltemimo::driver_check {

using namespace std::chrono_literals;

ChildProcess::ChildProcess(std::vector<std::string> command, std::string variable, int descriptor) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::vector<char*> environment{variable.data()};
  for (char** entry = environ; *entry != nullptr; ++entry) environment.push_back(*entry);
  environment.push_back(nullptr);

  const auto refuse = [&](int error) {
    throw Error{fmt::format("{} cannot be started: {}.", command.at(0), std::strerror(error))};
  };
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) refuse(errno);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], descriptor);
  const int error = posix_spawn(&pid_, arguments[0], &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    refuse(error);
  }
  pipe_ = ends[0];
}

ChildProcess::~ChildProcess() {
  close(pipe_);
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  wait(TimePoint::clock::now() + 2s);
}

std::optional<std::string> ChildProcess::read_line(TimePoint until) {
  std::size_t end = 0;
  while ((end = unread_.find('\n')) == std::string::npos) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - TimePoint::clock::now());
    pollfd request{pipe_, POLLIN, 0};
    const int ready = poll(&request, 1, static_cast<int>(std::max(left, 0ms).count()));
    if (ready < 0 && errno == EINTR) continue;
    std::array<char, 4096> bytes{};
    const ssize_t count = ready > 0 ? read(pipe_, bytes.data(), bytes.size()) : 0;
    if (count <= 0) return std::nullopt;
    unread_.append(bytes.data(), count);
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

std::optional<std::string> ChildProcess::wait(TimePoint until) {
  int status = 0;
  while (waitpid(pid_, &status, WNOHANG) == 0) {
    if (TimePoint::clock::now() > until) return std::nullopt;
    std::this_thread::sleep_for(2ms);
  }
  pid_ = 0;
  if (WIFSIGNALED(status)) return fmt::format("signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  return fmt::format("status {}", WEXITSTATUS(status));
}

}  // namespace ltemimo::driver_check
