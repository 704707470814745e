#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#pragma GCC visibility push(default)
namespace ltemimo {

/// The base of everything that the library throws on purpose.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A scenario, site list or option that cannot be used. The message names the value and the remedy.
class InputError : public Error {
 public:
  explicit InputError(const std::string& message, std::string key = {}) : Error{message}, key_{std::move(key)} {}

  /// The scenario key at fault, such as `cell[3].ports`; empty if no single key is.
  [[nodiscard]] const std::string& key() const noexcept { return key_; }

 private:
  std::string key_;
};

/// A grant from a scheduler or a driver that breaks a rule of LTE or of the network.
class GrantError : public Error {
 public:
  using Error::Error;
};

/// A CUDA call or a job failed.
class DeviceError : public Error {
 public:
  explicit DeviceError(const std::string& message, int code = 0) : Error{message}, code_{code} {}

  /// The `cudaError_t` behind it; 0 if there is none.
  [[nodiscard]] int code() const noexcept { return code_; }

 private:
  int code_;
};

/// A stream stopped answering.
class TimeoutError : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// The CUDA back end was asked for, but this build has none, or this machine has no driver or no device for it.
class NoGpuError : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

}  // namespace ltemimo
#pragma GCC visibility pop
