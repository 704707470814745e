#include "cuda/probes/calls.hpp"
#include "cuda/probes/calls/visits.cuh"

namespace ltemimo::cuda {

TourFindings make_tour(const std::function<void(const std::string&)>& announce) {
  calls::Tour tour;
  tour.announce = announce;
  TourFindings found;
  try {
    calls::make_all_visits(tour);
  } catch (const calls::WrongResult& wrong) {
    found.wrong_result = wrong.what;
  }
  found.call_us = tour.call_us;
  found.figures = tour.figures;
  for (const calls::Failure& failure : tour.failures) found.failures[failure.row] = failure.error;
  return found;
}

}  // namespace ltemimo::cuda
