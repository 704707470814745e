#pragma once

#include <ltemimo/study.hpp>

#include "support/fixtures.hpp"

namespace ltemimo::testing {

inline Study power_study(int drops = 3) {
  Scenario scenario = one_site(Receiver::mmse_irc, 2, 2, 2);
  scenario.run = {.duration_ms = 10, .warmup_ms = 10, .drops = drops};
  Study study{.variants = {{"strong", scenario}, {"=weak", scenario, {{"cells.power_dbm", "-5"}}}}};
  study.variants[1].scenario.cells.power_dbm = -5;
  return study;
}

inline const SweepOptions one_by_one{.engine = {.backend = Backend::cpu, .threads = 1}};

inline std::string fresh_csv(const Study& study, const SweepOptions& options = one_by_one) {
  const Scratch scratch;
  sweep(study, scratch.path(), options);
  return scratch.read("sweep.csv");
}

}  // namespace ltemimo::testing
