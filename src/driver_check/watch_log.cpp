#include "driver_check/watch_log.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "core/host/text.hpp"
#include "output/output_directory.hpp"

namespace ltemimo::driver_check {
namespace {

constexpr std::size_t most_kernels = 20'000;
constexpr double least_for_a_mean = 200;
/// CUPTI lines the GPU's clock up with the host's to about this, so a shorter gap between the two is not known.
constexpr double least_gap_ns = 1000;

template <class Number>
Number take_number(std::string_view& line) {
  const std::string_view word = take_word(line);
  Number number{};
  std::from_chars(word.data(), word.data() + word.size(), number);
  return number;
}

/// Without its version, as in cudaLaunchKernel_v7000, or its mark for the thread's own stream.
std::string call_name(std::string_view& line) {
  const std::string_view word = take_word(line);
  return std::string{word.substr(0, word.find('_'))};
}

/// A template's can run to pages.
std::string kernel_name(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> plain{
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free};
  const std::string name = plain ? plain.get() : symbol;
  constexpr std::size_t longest = 160;
  return to_valid_utf8(name.size() <= longest ? name
                                              : fmt::format("{}... ({})", name.substr(0, longest), checksum(name)));
}

}  // namespace

void WatchedRun::Total::add(double one_ns) {
  ++count;
  ns += std::max(one_ns, least_gap_ns);
  log_ns += std::log(std::max(one_ns, least_gap_ns));
}

void WatchedRun::Total::operator+=(const Total& other) {
  *this = {count + other.count, ns + other.ns, log_ns + other.log_ns, threads + other.threads};
}

double WatchedRun::Total::typical_us() const { return std::exp(log_ns / count) / 1000; }

/// The single calls of one process, and what the GPU did for them.
class WatchedRun::Timeline {
 public:
  void add(std::string_view kind, std::string_view line) {
    Span span{take_number<std::int64_t>(line), take_number<std::int64_t>(line), take_number<std::int64_t>(line)};
    if (kind == "call") return calls_.push_back({span, call_name(line)});
    work_.push_back({span, take_number<int>(line), take_number<int>(line), kind == "kernel"});
  }

  void add_to(WatchedRun& run) {
    std::ranges::sort(work_, {}, &Work::start_ns);
    add_start_delays(run);
    add_overlap(run);
    add_own_costs(run);
  }

 private:
  struct Span {
    std::int64_t id;
    std::int64_t start_ns;
    std::int64_t end_ns;
  };
  struct Call : Span {
    std::string name;
  };
  struct Work : Span {
    int device;
    int stream;
    bool is_kernel;
  };

  /// From a launch, or from the end of what was before it on its stream, to the start of its first piece of work.
  void add_start_delays(WatchedRun& run) const {
    std::unordered_map<std::int64_t, std::int64_t> launched_ns;
    for (const Call& call : calls_) {
      if (call.name.find("Launch") == std::string::npos) continue;
      std::int64_t& first_ns = launched_ns.try_emplace(call.id, call.start_ns).first->second;
      first_ns = std::min(first_ns, call.start_ns);
    }
    std::map<int, std::int64_t> free_ns;
    for (const Work& work : work_) {
      if (const auto launch = launched_ns.extract(work.id))
        run.start_delays_.add(static_cast<double>(work.start_ns - std::max(launch.mapped(), free_ns[work.stream])));
      free_ns[work.stream] = work.end_ns;
    }
  }

  void add_overlap(WatchedRun& run) const {
    std::map<int, std::int64_t> reached_ns;
    for (const Work& work : work_) {
      if (!work.is_kernel) continue;
      std::int64_t& reached = reached_ns[work.device];
      run.kernel_ns_ += static_cast<double>(work.end_ns - work.start_ns);
      run.busy_ns_ += static_cast<double>(std::max(work.end_ns, reached) - std::max(work.start_ns, reached));
      reached = std::max(work.end_ns, reached);
    }
  }

  /// A call that waits is charged only for the time after the work that it waited for, and not for its own copy.
  void add_own_costs(WatchedRun& run) const {
    std::vector<std::int64_t> ends_ns;
    std::unordered_map<std::int64_t, const Work*> copies;
    for (const Work& work : work_) {
      ends_ns.push_back(work.end_ns);
      if (!work.is_kernel) copies[work.id] = &work;
    }
    std::ranges::sort(ends_ns);
    const auto free_since = [&](const Call& call, std::int64_t by_ns) {
      const auto after = std::ranges::upper_bound(ends_ns, by_ns);
      return after == ends_ns.begin() ? call.start_ns : std::max(call.start_ns, after[-1]);
    };
    for (const Call& call : calls_) {
      const auto has = [&](const char* part) { return call.name.find(part) != std::string::npos; };
      if (has("Launch") || has("Graph") || (has("Free") && has("Async"))) continue;
      std::int64_t ns = call.end_ns - (has("Memcpy") ? call.start_ns : free_since(call, call.end_ns));
      if (const auto copy = copies.find(call.id); copy != copies.end() && copy->second->end_ns <= call.end_ns)
        ns = call.end_ns - free_since(call, copy->second->start_ns) - (copy->second->end_ns - copy->second->start_ns);
      run.own_costs_[call.name].add(static_cast<double>(ns));
    }
  }

  std::vector<Call> calls_;
  std::vector<Work> work_;
};

void WatchedRun::add_process(std::string_view log) {
  Timeline timeline;
  for (log = log.substr(0, log.rfind('\n') + 1); !log.empty();) {
    std::string_view line = take_line(log);
    const std::string_view kind = take_word(line);
    if (kind == "error") {
      throw DeviceError{
          fmt::format("The program cannot be watched:{}. It takes the toolkit's CUPTI, which must not "
                      "be in use by a profiler, and may need its folder in LD_LIBRARY_PATH.",
                      to_valid_utf8(std::string{line}))};
    }
    if (kind != "calls" && kind != "kernels") {
      timeline.add(kind, line);
      continue;
    }
    const Total more{take_number<double>(line), take_number<double>(line), take_number<double>(line)};
    const auto extra = take_number<double>(line);
    const std::string name = kind == "calls" ? call_name(line) : std::string{take_word(line)};
    if (kind == "calls" && extra != 0) failures_[name] = fmt::format("error {}", extra);
    (kind == "calls" ? calls_ : kernels_)[name] += {more.count, more.ns, more.log_ns, extra};
  }
  timeline.add_to(*this);
}

Recording WatchedRun::sample() const {
  if (kernels_.size() > most_kernels)
    throw InputError{fmt::format("The program has {} different kernels, and the limit is {}. Watch a part of it.",
                                 kernels_.size(), most_kernels)};
  Recording sample;
  for (const auto& [name, total] : calls_) {
    const Total& cost = own_costs_.contains(name) ? own_costs_.at(name) : total;
    sample.tables[call_time.key][name] = {cost.typical_us()};
    if (cost.count >= least_for_a_mean) sample.tables[mean_call_time.key][name] = {cost.ns / cost.count / 1000};
    sample.tables[call_count][name] = {total.count};
  }
  // Two symbols, each of its own file, can have one name.
  std::map<std::string, Total> by_name;
  for (const auto& [symbol, total] : kernels_) by_name[kernel_name(symbol)] += total;
  for (const auto& [name, total] : by_name) {
    sample.tables[kernel_time.key][name] = {total.typical_us()};
    sample.tables[kernel_count][name] = {total.count};
    sample.tables[kernel_threads][name] = {total.threads / total.count};
  }
  sample.failed_calls = failures_;
  if (start_delays_.count > 0) sample.upkeep[start_delay.key] = {start_delays_.typical_us()};
  if (busy_ns_ > 0) sample.upkeep[program_overlap.key] = {kernel_ns_ / busy_ns_};
  return sample;
}

}  // namespace ltemimo::driver_check
