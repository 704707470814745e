#include <sys/prctl.h>

#include <atomic>
#include <csignal>
#include <ltemimo/detector.hpp>

#include "core/host/text.hpp"
#include "cuda/probes/probe.hpp"
#include "driver_check/recorder.hpp"
#include "output/output_directory.hpp"

namespace ltemimo {
namespace {

std::atomic<bool> would_serve_probes{false};

std::vector<std::string> probe_command() {
  if (!would_serve_probes)
    throw Error{"A recording starts this program again, so main must begin by calling serve_stream_probe."};
  return {"/proc/self/exe"};
}

}  // namespace

StreamRecording StreamRecording::load(const std::filesystem::path& path) {
  if (std::error_code error; std::filesystem::file_size(path, error) > (32 << 20) && !error)
    throw InputError{path.string() + " is not a stream recording: none is over 32 MiB."};
  return StreamRecording{
      std::make_shared<driver_check::Recording>(driver_check::parse_recording(read_text(path), path))};
}

void StreamRecording::save(const std::filesystem::path& path) const {
  write_single_file(path, SingleFile::stream_recording, driver_check::to_json(data()));
}
int StreamRecording::processes() const { return data().processes; }
bool StreamRecording::failed() const { return data().fault.has_value(); }
std::string StreamRecording::program() const { return data().program; }

std::optional<int> serve_stream_probe() {
  const char* scope = std::getenv(driver_check::probe_variable);
  if (scope == nullptr) {
    would_serve_probes = true;
    return std::nullopt;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // A hung probe must not outlive a recorder that is killed.
  driver_check::ProbeSender sender;
  try {
    cuda::run_probe(sender, scope == driver_check::card_only);
    return 0;
  } catch (const std::exception& error) {
    sender.send_error(error.what(), dynamic_cast<const NoGpuError*>(&error) != nullptr);
    return 1;
  }
}

StreamRecording record_streams(const StreamRecordOptions& options) {
  return StreamRecording{std::make_shared<driver_check::Recording>(driver_check::record(probe_command(), options))};
}

StreamRecording watch_program(const ProgramWatchOptions& options) {
  return StreamRecording{
      std::make_shared<driver_check::Recording>(driver_check::watch(probe_command(), options, cuda::watcher_path()))};
}

}  // namespace ltemimo
