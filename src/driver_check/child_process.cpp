#include "driver_check/child_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <ltemimo/errors.hpp>
#include <thread>
#include <utility>

#include "core/host/text.hpp"
#include "output/output_directory.hpp"

namespace ltemimo::driver_check {

using namespace std::chrono_literals;

ChildProcess::ChildProcess(std::vector<std::string> command, std::vector<std::string> variables,
                           std::optional<int> descriptor) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::vector<char*> environment;
  environment.reserve(variables.size());
  for (std::string& variable : variables) environment.push_back(variable.data());
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name{*entry, std::strcspn(*entry, "=") + 1};
    if (std::ranges::none_of(variables, [&](const std::string& own) { return own.starts_with(name); }))
      environment.push_back(*entry);
  }
  environment.push_back(nullptr);

  const auto refuse = [&](int error) {
    throw InputError{fmt::format("{} cannot be started: {}.", in_quotes(command.at(0)), std::strerror(error))};
  };
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) refuse(errno);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  if (descriptor) posix_spawn_file_actions_adddup2(&actions, ends[1], *descriptor);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // It would inherit the signals that this process ignores.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t ignored;
  sigemptyset(&ignored);
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&ignored, signal);
  posix_spawnattr_setsigdefault(&attributes, &ignored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  const int error = posix_spawnp(&pid_, arguments[0], &actions, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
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
    closed_ = ready != 0 && count <= 0;
    if (count <= 0) return std::nullopt;
    unread_.append(bytes.data(), count);
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

bool ChildProcess::is_compiling() {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(pid_, &clock) != 0 || clock_gettime(clock, &used) != 0) return false;
  const long before_ns = std::exchange(cpu_ns_, used.tv_sec * 1'000'000'000 + used.tv_nsec);
  return cpu_ns_ > before_ns + 10'000'000 &&
         contents_of(fmt::format("/proc/{}/maps", pid_)).find("libnvidia-ptxjitcompiler") != std::string::npos;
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
