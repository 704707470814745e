#pragma once

// How a probe process tells the recorder what it does and finds: a JSON object a line, through a pipe.

#include <chrono>

#include "driver_check/recording.hpp"

namespace ltemimo::driver_check {

/// It is set in a probe process, whose file descriptor 3 is then the pipe. With the next value, only the card is
/// measured.
inline constexpr const char* probe_variable = "LTEMIMO_STREAM_PROBE";
inline constexpr std::string_view card_only = "card";
inline constexpr int probe_descriptor = 3;

/// The patience for a step that loads code. The time in which the driver compiles it does not count.
inline constexpr std::chrono::seconds loading_time{25};

/// The probe's end.
class ProbeSender {
 public:
  /// If nothing more is sent within `patience`, the probe has hung.
  void begin(const std::string& activity, std::chrono::seconds patience = std::chrono::seconds{5});

  /// A part of the recording.
  void send(const Recording& part) const;

  /// In the current activity.
  void send_fault(StreamCause cause, const std::string& what) const;

  /// Something that is no verdict on the driver, such as a full GPU.
  void send_error(const std::string& message, bool no_gpu) const;

 private:
  std::string activity_;
};

/// The recorder's end.
struct ProbeReceiver {
  std::string activity = "starting";
  std::chrono::seconds patience{20};
  Recording found{};

  /// @throws NoGpuError or DeviceError if the probe sends an error.
  void receive(const std::string& line);
};

}  // namespace ltemimo::driver_check
