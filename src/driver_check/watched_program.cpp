#include "driver_check/watched_program.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "core/host/text.hpp"
#include "driver_check/child_process.hpp"
#include "driver_check/watch_log.hpp"
#include "output/output_directory.hpp"

namespace ltemimo::driver_check {
namespace {

namespace fs = std::filesystem;

/// A log for each process, which locks its own for as long as it lives.
class LogFolder {
 public:
  LogFolder() {
    if (mkdtemp(path_.data()) == nullptr)
      throw Error{fmt::format("{} cannot be made: {}.", path_, std::strerror(errno))};
  }
  LogFolder(const LogFolder&) = delete;
  LogFolder& operator=(const LogFolder&) = delete;
  ~LogFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

  [[nodiscard]] std::vector<pid_t> living_processes() const {
    std::vector<pid_t> found;
    for (const fs::path& log : fs::directory_iterator{path_}) {
      struct flock lock {
        F_WRLCK, SEEK_SET, 0, 0, 0
      };
      const int file = open(log.c_str(), O_RDONLY | O_CLOEXEC);
      if (fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && lock.l_pid > 0) found.push_back(lock.l_pid);
      close(file);
    }
    return found;
  }

 private:
  std::string path_ = fs::absolute(fs::temp_directory_path() / "ltemimo-watch-XXXXXX");
};

}  // namespace

Recording watch_once(const ProgramWatchOptions& options, const std::string& watcher) {
  const LogFolder logs;
  std::vector<std::string> variables{"CUDA_INJECTION64_PATH=" + watcher, "LTEMIMO_WATCH_FOLDER=" + logs.path()};
  if (const char* own = std::getenv("CUDA_INJECTION64_PATH"))
    variables.push_back(std::string{"LTEMIMO_WATCH_ALSO="} + own);
  const TimePoint start = TimePoint::clock::now();
  const TimePoint deadline = start + options.time_limit;
  const std::optional<std::string> ending = ChildProcess{options.command, variables}.wait(deadline);
  while (ending == "status 0" && !logs.living_processes().empty() && TimePoint::clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  const std::chrono::duration<double, std::milli> elapsed = TimePoint::clock::now() - start;

  const std::vector<pid_t> left = logs.living_processes();
  for (const pid_t process : left) kill(process, SIGKILL);
  Recording sample;
  if (ending && *ending != "status 0") {
    sample.fault = {StreamCause::crash, running_the_program, fmt::format("It ended with {}.", *ending)};
  } else if (!ending || !left.empty()) {
    sample.fault = {
        StreamCause::hang, running_the_program,
        fmt::format("It had not ended after {}. If it needs longer, raise the time limit.", options.time_limit)};
  }
  if (sample.fault) return sample;

  WatchedRun run;
  for (const fs::path& log : fs::directory_iterator{logs.path()}) run.add_process(contents_of(log));
  sample = run.sample();
  if (sample.tables.empty()) {
    throw InputError{fmt::format(
        "{} has made no CUDA call that could be watched. Its processes must keep their environment, and be able to "
        "write to {}.",
        in_quotes(options.command.front()), fs::temp_directory_path().string())};
  }
  sample.upkeep[program_time.key] = {elapsed.count()};
  return sample;
}

}  // namespace ltemimo::driver_check
