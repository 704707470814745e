#pragma once

// The tour of calls/visits.cuh, as seen from plain C++.

#include <functional>
#include <map>
#include <string>

namespace ltemimo::cuda {

struct TourFindings {
  std::map<std::string, double> call_us;
  std::map<std::string, double> figures;        ///< Under the keys of `driver_check::upkeep_figures`.
  std::map<std::string, std::string> failures;  ///< The error of each call that gave one.
  std::string wrong_result;                     ///< Empty if there was none.
};

[[nodiscard]] TourFindings make_tour(const std::function<void(const std::string&)>& announce);

}  // namespace ltemimo::cuda
