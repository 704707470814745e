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

/// The `where` of a watched program's own fault.
inline constexpr const char* running_the_program = "running the program";

struct Recording {
  int matrix = matrix_number;
  std::string recorded_at;
  std::string program;  ///< The file name of one that was watched. Such a recording has no cases.
  std::map<std::string, std::string> environment;
  std::optional<Fault> fault;
  int processes = 0;
  std::vector<int> pooled;              ///< How many of those each of its recordings has. Empty if it is a single one.
  std::map<std::string, Series> cases;  ///< By id.
  Series controls;
  Series host;  ///< Empty if it was not measured.
  Series cold_start;
  Series upkeep;  ///< Of each process as a whole: `upkeep_figures`, or those of a watched program.
  std::map<std::string, Series> tables;             ///< A row may lack processes.
  std::map<std::string, std::string> failed_calls;  ///< The error of each that failed in any process.
  Series card;  ///< Its clocks and the like. A process that could not read one leaves it out.

  /// Empty if it is not known.
  [[nodiscard]] std::string setting(const std::string& key) const;

  /// Empty if it has none of that key.
  [[nodiscard]] const Series& table(const char* key) const;

  /// Null unless the recording has the case.
  [[nodiscard]] const std::vector<double>* samples(const Case& where, const Figure& figure) const;

  /// Takes in what a process of the same matrix found.
  void add(const Recording& other);
};

/// A key of `card`, which a process has only if the driver had to compile for it.
inline constexpr const char* compile_seconds = "compile_s";

/// The most that one can have.
inline constexpr int max_processes = 1000;
/// The fewest that give a verdict.
inline constexpr int least_processes = 3;

/// Why it cannot be judged; empty if it can. `name` is such as "baseline".
[[nodiscard]] std::string lack_of_samples(const Recording& recording, const char* name);

/// Why the two cannot be compared; empty if they can.
[[nodiscard]] std::string mismatch(const Recording& baseline, const Recording& recording);

/// Or of one of those that the baseline pools.
[[nodiscard]] bool is_of_same_card(const Recording& baseline, const Recording& recording);
/// Both are false if only the recording names its card.
[[nodiscard]] bool is_of_another_card(const Recording& baseline, const Recording& recording);

[[nodiscard]] std::string to_json(const Recording& recording);

/// `source` is for messages. @throws InputError
[[nodiscard]] Recording parse_recording(const std::string& json, const std::string& source);

}  // namespace ltemimo::driver_check
