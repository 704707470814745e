#pragma once

// What `ltemimo sweep` does. docs/studies.md describes the files and the metrics.

#include <chrono>
#include <ltemimo/errors.hpp>
#include <ltemimo/files.hpp>
#include <ltemimo/simulation.hpp>

#pragma GCC visibility push(default)
namespace ltemimo {

enum class Better { higher, lower, neither };

/// A figure that you work out for each run, and that is compared like the built-in ones.
struct OwnMetric {
  std::string name{};   ///< Of letters, digits and underscores, and none of the built-in ones'.
  std::string label{};  ///< For the report. Empty: the name.
  Better better = Better::higher;
  /// Of one drop, whatever the study's focus. NaN if it has none. It is called from several threads at once.
  std::function<double(const Results&)> of{};
};

/// Called before each step of one run, to observe and act. It must not step or finish the simulation.
using Steering = std::function<void(Simulation&)>;

struct StudyVariant {
  std::string name{};
  Scenario scenario{};                            ///< Every variant has the same `run.drops`.
  std::map<std::string, std::string> settings{};  ///< What sets it apart, by key. Only shown.
  SchedulerFactory downlink_scheduler{};          ///< It is called from several threads at once, like the next.
  SchedulerFactory uplink_scheduler{};
  /// Names the code of the variant's functions. Their kept runs are used again only if it is set, and unchanged.
  std::string scheduler_version{};
  /// Each run takes a copy, which may so keep a memory of its own. Runs go side by side.
  Steering steer{};
  std::vector<OwnMetric> metrics{};  ///< Those of one name are compared among the variants that have them.
  OwnChannel channel{};
  NetworkScheduler downlink_network_scheduler{};  ///< Each run takes a copy, like the next.
  NetworkScheduler uplink_network_scheduler{};
};

struct Study {
  std::string name{};
  std::vector<StudyVariant> variants{};
  int baseline = 0;  ///< The variant that the others are set against.
  /// Those that the command prints and the report leads with. All are measured. Left as they are, they give way to
  /// perceived throughput and delay in a direction that has packets, and are joined by the shares out of coverage and
  /// on target.
  std::vector<std::string> metrics{"dl_cell_mbps", "dl_edge_mbps", "ul_cell_mbps", "ul_edge_mbps"};
  Polygon focus_m{};  ///< Metrics are of the users and cells in it, though all are simulated. Empty: of all.
};

/// Reads a study file, and checks each of its variants. The overrides are the scenario's, as for `load_scenario`.
/// @throws InputError naming the file, line, key and value.
[[nodiscard]] Study load_study(const std::filesystem::path& path, const std::vector<std::string>& overrides = {},
                               LoadReport* report = nullptr);

/// A mean over drops.
struct DropMean {
  int drops = 0;
  double value = 0;
  std::optional<double> margin{};  ///< Half of its 95% interval. Unset for fewer than two drops.
};

/// Among the variants, over the drops that all of them have.
enum class Standing {
  unranked,       ///< The metric has no better side, or there is no such drop.
  ahead,          ///< It is the first of the best mean.
  within_chance,  ///< The interval of its paired difference from that variant reaches 0.
  behind,
};

struct MetricResult {
  std::string metric;
  DropMean mean;
  DropMean difference;                     ///< From the baseline, drop by drop.
  std::optional<double> difference_pct{};  ///< Of |the baseline's mean| in those drops. Unset for 0, or one in dB.
  Standing standing = Standing::unranked;
  std::vector<std::optional<double>> by_drop{};
};

/// Means over the drops that a variant shares with the baseline. A cell that one of them lacks has `no_data` there.
struct CellFigure {
  double before = no_data;
  double after = no_data;
  double margin = no_data;  ///< Half of the 95% interval of their difference.
};

/// One cell, in the baseline and in a variant. The name says which are the same.
struct CellComparison {
  enum State { same, edited, added, removed };

  Cell cell;  ///< As the variant has it, unless it is removed.
  std::string band;
  State state = same;
  CellFigure users{};
  CellFigure users_short{};
  CellFigure dl_mbps{};
  CellFigure ul_mbps{};
  CellFigure dl_prb_use{};
  CellFigure ul_prb_use{};
};

struct VariantResult {
  std::string name;
  std::map<std::string, std::string> settings;
  std::vector<MetricResult> metrics{};  ///< Those that apply to it.
  std::vector<double> dl_user_mbps{};   ///< Percentiles 0 to 100 over all drops, like the next.
  std::vector<double> ul_user_mbps{};
  std::vector<CellComparison> cells{};  ///< Empty for the baseline.
};

/// A run is one drop of one variant.
struct SweepProgress {
  int runs = 0;
  int finished = 0;
  int reused = 0;  ///< Of those: found in the directory.
  int failed = 0;
};

struct StudyResults {
  std::vector<VariantResult> variants;
  SweepProgress progress;
  bool partial = false;               ///< It was stopped, and lacks some runs.
  std::vector<std::string> failures;  ///< Each cause once for each variant.
  std::vector<std::string> warnings;
};

/// Carries messages between the processes that share a study. Process 0 hands out the runs and keeps the results.
class Messenger {
 public:
  struct Place {
    int process = 0;
    int processes = 1;
    int on_machine = 0;  ///< Its number among those that share its machine, which chooses its GPU.
    int machine_processes = 1;
    double cores = 0;  ///< Its share of those that it may run on. 0: all of the machine's processes may use the same.
  };
  struct Message {
    int process = 0;  ///< That it is for, or from.
    std::string text;
  };

  virtual ~Messenger() = default;

  [[nodiscard]] virtual Place place() const = 0;
  /// Messages between two processes keep their order. It may wait until the other has received this one, but should
  /// give up on a dead process.
  virtual void send(const Message& message) = 0;
  /// It does not wait.
  [[nodiscard]] virtual std::optional<Message> receive() = 0;
};

/// The messenger and the function are called on the thread of `sweep`.
struct SweepOptions {
  EngineOptions engine{};  ///< `threads` are shared among the runs of this process.
  int side_by_side = 0;  ///< Runs at once in this process, each by itself. 0: as many as fit, and on a GPU in batches.
  Messenger* messenger = nullptr;
  std::function<bool(const SweepProgress&)> on_progress{};  ///< Many times a second. False stops the sweep.
  /// A process that is silent for this long is taken for dead, and others do its runs. They may last any time.
  std::chrono::milliseconds process_timeout{60'000};
  std::optional<int> map_pixels =
      0;  ///< Along a side of the report's maps. 0: it has none. Unset: as for `map_results`.
};

/// Gives every variant the baseline's users and default tilts.
/// Does the runs that `directory` lacks, and keeps each there as it ends. Unless it was stopped, it then writes
/// sweep.csv, cell_changes.csv and report.html. Processes other than 0 need no directory, and their results are empty.
/// @throws InputError; Error if the directory cannot be written. The other processes throw Error once process 0
/// has been silent for `process_timeout`.
StudyResults sweep(const Study& study, const std::filesystem::path& directory, const SweepOptions& options = {});

/// A table of the study's metrics, and a sentence on each.
[[nodiscard]] std::string to_text(const Study& study, const StudyResults& results);

}  // namespace ltemimo
#pragma GCC visibility pop
