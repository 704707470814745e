#include "driver_check/probe_link.hpp"

#include <cstdio>
#include <nlohmann/json.hpp>

namespace ltemimo::driver_check {
namespace {

using Json = nlohmann::json;

void send_line(const Json& json) {
  dprintf(probe_descriptor, "%s\n", json.dump(-1, ' ', false, Json::error_handler_t::replace).c_str());
}

}  // namespace

void ProbeSender::begin(const std::string& activity, std::chrono::seconds patience) {
  activity_ = activity;
  send_line({{"activity", activity}, {"patience_s", patience.count()}});
}

void ProbeSender::send(const Recording& part) const { send_line({{"part", to_json(part)}}); }

void ProbeSender::send_fault(StreamCause cause, const std::string& what) const {
  Recording part;
  part.fault = {cause, activity_, what};
  send(part);
}

void ProbeSender::send_error(const std::string& message, bool no_gpu) const {
  send_line({{no_gpu ? "no_gpu" : "error", message}});
}

void ProbeReceiver::receive(const std::string& line) {
  const Json json = Json::parse(line);
  if (json.contains("no_gpu")) throw NoGpuError{json["no_gpu"].get<std::string>()};
  if (json.contains("error")) throw DeviceError{json["error"].get<std::string>()};
  if (json.contains("part")) return found.add(parse_recording(json["part"], "A probe's report"));
  activity = json.at("activity");
  patience = std::chrono::seconds{json.at("patience_s").get<int>()};
}

}  // namespace ltemimo::driver_check
