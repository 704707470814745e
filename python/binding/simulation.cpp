#include <nanobind/stl/complex.h>
#include <cmath>

#include "common.hpp"

namespace ltemimo::python {
namespace {

using Batch = SimulationBatch;
using RawLink = std::tuple<std::string, int, int, int>;

void step_until_interrupted(Batch& batch, Tti count) {
  if (count <= 1) return batch.step(count);
  SignalWatch watch;
  for (Tti done = 0; done < count; ++done) {
    batch.step();
    watch();
  }
}

template <class T>
nb::object to_python(std::vector<T> values, const std::vector<std::size_t>& shape) {
  return to_array(std::move(values), shape);
}

/// The arguments of `DeviceArray` in _arrays.py.
template <class T>
nb::object to_python(const DeviceArray<T>& values, const std::vector<std::size_t>& shape) {
  using Element = std::conditional_t<std::is_same_v<T, std::uint8_t>, bool, T>;
  const nb::capsule owner{new DeviceArray<T>{values},
                          [](void* kept) noexcept { delete static_cast<DeviceArray<T>*>(kept); }};
  const nb::ndarray<nb::array_api> array{values.data(),
                                         shape.size(),
                                         shape.data(),
                                         owner,
                                         nullptr,
                                         nb::dtype<Element>(),
                                         values.gpu() ? nb::device::cuda::value : nb::device::cpu::value,
                                         values.gpu().value_or(0)};
  return nb::make_tuple(array, shape, nb::cpp_function([values, shape] { return to_array(values.to_host(), shape); }));
}

template <class AnObservation>
nb::dict columns_from(AnObservation seen, bool batched) {
  nb::dict columns;
  columns["tti"] = seen.tti;
  columns["measured_ttis"] = seen.measured_ttis;
  for_each_column(seen, [&](const char* name, auto& column, std::size_t width) {
    const auto entries = static_cast<std::size_t>(seen.entries);
    std::vector<std::size_t> shape{column.size() / entries / width};
    if (batched) shape.insert(shape.begin(), entries);
    if (width > 1) shape.push_back(width);
    columns[name] = to_python(std::move(column), shape);
  });
  return columns;
}

std::vector<Link> links_from(const std::vector<RawLink>& raw) {
  std::vector<Link> links;
  links.reserve(raw.size());
  for (const auto& [direction, user, cell, carrier] : raw)
    links.push_back({direction_called(direction), user, cell, carrier});
  return links;
}

template <class Matrices>
auto matrices_by(Matrices (Batch::*method)(int, std::span<const Link>) const) {
  return [method](BatchHandle& self, int entry, const std::vector<RawLink>& links) {
    Matrices all = self.without_gil([&](Batch& batch) { return (batch.*method)(entry, links_from(links)); });
    const std::array shape{all.links, all.prbs, all.receive_antennas, all.transmit_antennas};
    return to_python(std::move(all.values), {shape.begin(), shape.end()});
  };
}

template <class AnObservation>
auto columns_by(AnObservation (Batch::*method)() const) {
  return [method](BatchHandle& self, bool batched) {
    return columns_from(self.without_gil(std::mem_fn(method)), batched);
  };
}

/// `settings` has a row for each cell of each entry: its power, tilt, state and offset, with NaN for no change.
void adjust_all(Batch& batch, const nb::ndarray<const double, nb::shape<-1, -1, 4>, nb::device::cpu>& settings) {
  std::vector<CellAdjustment> all;
  all.reserve(settings.size() / 4);
  for (std::size_t entry = 0; entry < settings.shape(0); ++entry) {
    for (std::size_t cell = 0; cell < settings.shape(1); ++cell) {
      const auto at = [&](int i) {
        return std::isnan(settings(entry, cell, i)) ? std::nullopt : std::optional{settings(entry, cell, i)};
      };
      all.push_back({at(0), at(1), at(2) ? std::optional{at(2) != 0} : std::nullopt, at(3)});
    }
  }
  batch.adjust_cells(all);
}

/// A method that is quick, and so keeps the GIL.
template <class Result, class... Arguments>
auto quick(Result (Batch::*method)(Arguments...)) {
  return [method](BatchHandle& self, Arguments... arguments) { return (self.get().*method)(arguments...); };
}

}  // namespace

void bind_simulation(nb::module_& module) {
  nb::class_<BatchHandle>(module, "Batch")
      .def_static("start",
                  [](const std::vector<std::pair<const Scenario*, int>>& drops, const nb::dict& raw) {
                    SimulationOptions options = options_from(raw);
                    options.on_break = SignalWatch{};
                    const nb::gil_scoped_release released;
                    std::vector<BatchEntry> entries;
                    entries.reserve(drops.size());
                    for (const auto& [scenario, drop] : drops) entries.push_back({*scenario, drop});
                    return BatchHandle{Batch{entries, std::move(options)}};
                  })
      .def_static("resume",
                  [](const std::filesystem::path& path, const nb::dict& raw) {
                    SimulationOptions options = options_from(raw);
                    options.on_break = SignalWatch{};
                    const nb::gil_scoped_release released;
                    return BatchHandle{Batch::resume(path, std::move(options))};
                  })
      .def("size", [](BatchHandle& self) { return self.get().size(); })
      .def("now", [](BatchHandle& self) { return self.get().now(); })
      .def("cells", [](BatchHandle& self) { return self.get().network(0).cells.size(); })
      .def("device", [](BatchHandle& self) { return self.get().platform().device; })
      .def("warnings", [](BatchHandle& self, int entry) { return self.get().network(entry).warnings; })
      .def("step", [](BatchHandle& self,
                      Tti count) { self.without_gil([&](Batch& batch) { step_until_interrupted(batch, count); }); })
      .def("observe", columns_by(&Batch::observe))
      .def("observe_on_device", columns_by(&Batch::observe_on_device))
      .def("channels", matrices_by(&Batch::channels))
      .def("channels_on_device", matrices_by(&Batch::channels_on_device))
      .def("record_channels",
           [](BatchHandle& self, int entry, const std::filesystem::path& path, const std::vector<RawLink>& links,
              int samples, int every_ms) {
             self.without_gil(
                 [&](Batch& batch) { batch.record_channels(entry, path, links_from(links), samples, every_ms); });
           })
      .def("push_packet",
           [](BatchHandle& self, int entry, const std::string& direction, int user, int bytes, int bearer,
              std::int64_t tag) {
             return self.get().push_packet(entry, direction_called(direction), user, bytes, bearer, tag);
           })
      .def("add_waypoint",
           [](BatchHandle& self, int entry, int user, double time_ms, double x_m, double y_m) {
             self.get().add_waypoint(entry, user, {time_ms, x_m, y_m});
           })
      .def("place_user", quick(&Batch::place_user))
      .def("join", quick(&Batch::join))
      .def("leave", quick(&Batch::leave))
      .def("hand_over", quick(&Batch::hand_over))
      .def("adjust_cell",
           [](BatchHandle& self, int entry, int cell, std::optional<double> power_dbm, std::optional<double> tilt_deg,
              std::optional<bool> on, std::optional<double> offset_db) {
             self.get().adjust_cell(entry, cell, {power_dbm, tilt_deg, on, offset_db});
           })
      .def("adjust_cells",
           [](BatchHandle& self, const nb::ndarray<const double, nb::shape<-1, -1, 4>, nb::device::cpu>& settings) {
             adjust_all(self.get(), settings);
           })
      .def("reset_statistics", [](BatchHandle& self) { self.without_gil(std::mem_fn(&Batch::reset_statistics)); })
      .def("save", [](BatchHandle& self,
                      const std::filesystem::path& path) { self.without_gil([&](Batch& batch) { batch.save(path); }); })
      .def("clone",
           [](BatchHandle& self) { return BatchHandle{self.without_gil([](Batch& batch) { return batch.clone(); })}; })
      .def("finish", [](BatchHandle& self) { self.without_gil(std::mem_fn(&Batch::finish)); })
      .def("results", [](BatchHandle& self, int entry) {
        return self.without_gil([&](Batch& batch) { return batch.results(entry); });
      });
}

}  // namespace ltemimo::python
