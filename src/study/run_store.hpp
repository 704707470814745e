#pragma once

#include <cstdio>

#include "study/plan.hpp"

namespace ltemimo::study {

/// The finished runs in a study's directory. Each folder under runs/ has one scenario, whole, and that scenario's
/// drops. A variant takes a folder only if it is the same in every value, so a change to any input or to the model
/// starts a new one.
class RunStore {
 public:
  /// Locks the directory, and reads what it has. The plan must outlive it.
  /// @throws InputError if it is in use or of a later format; Error if it cannot be written.
  RunStore(const Plan& plan, const std::filesystem::path& directory);
  RunStore(const RunStore&) = delete;
  RunStore& operator=(const RunStore&) = delete;
  ~RunStore();

  [[nodiscard]] const Records& records() const { return records_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// Takes room on the disk for a run's record, so that no run starts whose result would be lost. @throws Error
  void reserve(int run);

  /// Writes it into that room, and then gives the file its name. @throws Error
  void keep(int run, const std::string& record);

 private:
  void find_folders();
  void read_records();
  [[nodiscard]] std::filesystem::path file_of(int run) const;
  [[nodiscard]] std::filesystem::path draft_of(int run) const;

  const Plan& plan_;
  DirectoryClaim claim_;
  std::filesystem::path root_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_{nullptr, &std::fclose};
  std::vector<std::filesystem::path> folders_;  // [variant]
  Records records_;
  std::vector<std::string> warnings_;
};

}  // namespace ltemimo::study
