#include <nanobind/stl/map.h>

#include "common.hpp"

namespace ltemimo::python {
namespace {

void bind_errors(nb::module_& module) {
  const nb::exception<Error> error{module, "Error"};
  const nb::exception<InputError> input{module, "InputError", nb::make_tuple(error, nb::handle{PyExc_ValueError})};
  const nb::exception<GrantError> grant{module, "GrantError", error};
  const nb::exception<DeviceError> device{module, "DeviceError", error};
  error.attr("__doc__") = "The base of everything that the library raises on purpose.";
  input.attr("__doc__") =
      "A scenario, file or argument that cannot be used. The message names the value and the remedy.";
  grant.attr("__doc__") = "A scheduler has broken a rule. The simulation cannot go on.";
  device.attr("__doc__") = "There is no GPU though one was asked for, or a CUDA call or a job has failed.";
}

nb::dict table_of(std::vector<Column> columns) {
  nb::dict table;
  for (Column& column : columns) {
    const auto convert = []<class T>(std::vector<T>& values) {
      if constexpr (std::is_arithmetic_v<T>) {
        return to_array(std::move(values));
      } else {
        return nb::cast(values);
      }
    };
    table[column.name.c_str()] = std::visit(convert, column.values);
  }
  return table;
}

Results run_until_interrupted(const Scenario& scenario, const nb::dict& raw) {
  SimulationOptions options = options_from(raw);
  options.on_progress = [watch = SignalWatch{}](const Progress& /*progress*/) mutable {
    watch();
    return true;
  };
  const nb::gil_scoped_release released;
  return run(scenario, options);
}

void bind_files(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> released;
  nb::class_<Scenario>(module, "Scenario")
      .def("to_toml", [](const Scenario& scenario) { return to_toml(scenario); })
      .def("resolved", [](const Scenario& scenario) { return resolve(scenario); });
  module.def(
      "load_scenario",
      [](const std::filesystem::path& path, const std::vector<std::string>& overrides) {
        return load_scenario(path, overrides);
      },
      released);
  module.def("parse_scenario", parse_scenario, released);
  const nb::class_<OwnChannel> channel{module, "ChannelFile"};
  module.def(
      "load_channel",
      [](const Scenario& scenario, const std::filesystem::path& path, std::map<std::string, std::string> columns,
         double reach_m) {
        return load_channel(scenario, {path, std::move(columns)}, reach_m);
      },
      released);
  nb::class_<Results>(module, "Results")
      .def("summary", [](const Results& results) { return to_json(results); })
      .def("warnings", [](const Results& results) { return results.warnings; })
      .def("users", [](const Results& results) { return table_of(user_columns(results)); })
      .def("cells", [](const Results& results) { return table_of(cell_columns(results)); })
      .def(
          "write",
          [](const Results& results, const std::filesystem::path& directory) { write_results(results, directory); },
          released);
}

void bind_tables(nb::module_& module) {
  module.def("mcs_entry", [](int table, int mcs) {
    const McsEntry entry = mcs_entry(static_cast<McsTable>(table), mcs);
    return std::pair{entry.bits_per_symbol, entry.tbs_index};
  });
  module.def("tbs_bits", [](int table, int mcs, int prbs, int layers) {
    return tbs_bits(static_cast<McsTable>(table), mcs, prbs, layers);
  });
  module.def("cqi_entry", [](int cqi, bool with_256qam) {
    const CqiEntry entry = cqi_entry(cqi, with_256qam);
    return std::tuple{entry.bits_per_symbol, entry.code_rate, entry.bits_per_element, entry.least_sinr_db};
  });
}

}  // namespace
}  // namespace ltemimo::python

NB_MODULE(_core, module) {
  using namespace ltemimo::python;
  nb::set_leak_warnings(false);  // A simulation may well live until the interpreter ends.
  bind_errors(module);
  bind_files(module);
  bind_tables(module);
  bind_simulation(module);
  bind_study(module);
  module.def("best_users", best_users);
  module.def("run", run_until_interrupted);
  module.def("version", ltemimo::version);
}
