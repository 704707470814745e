#pragma once

#include <ltemimo/detector.hpp>
#include <map>

#include "driver_check/matrix.hpp"

namespace ltemimo::driver_check {

/// One value for each process, under each key.
using Series = std::map<std::string, std::vector<double>>;

/// What ends a recording early.
struct Fault {
  StreamCause cause = StreamCause::crash;  ///< A hang, a crash, wrong callbacks or wrong results.
  std::string where;                       ///< A case's id, or what else the probe was doing.
  std::string what;
};

struct Recording {
  int matrix = matrix_number;
  std::string recorded_at;
  std::map<std::string, std::string> environment;
  std::optional<Fault> fault;
  int processes = 0;
  std::map<std::string, Series> cases;  ///< By id.
  Series controls;
  Series cold_start;
  Series card;  ///< Its clocks and the like. A process that could not read one leaves it out.

  /// Empty if it is not known.
  [[nodiscard]] std::string setting(const std::string& key) const;

  /// Null unless the recording has the case.
  [[nodiscard]] const std::vector<double>* samples(const Case& where, const Figure& figure) const;

  /// Takes in what a process of the same matrix found.
  void add(const Recording& other);
};

[[nodiscard]] std::string to_json(const Recording& recording);

/// `source` is for messages. @throws InputError
[[nodiscard]] Recording parse_recording(const std::string& json, const std::string& source);

}  // namespace ltemimo::driver_check
