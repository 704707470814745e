#include "cli/mpi_messenger.hpp"

#include <cstdio>
#include <cstdlib>

#ifdef LTEMIMO_WITH_MPI
#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <fstream>
#include <list>
#include <sstream>
#include <thread>

#include "core/host/machine.hpp"
#endif

namespace ltemimo::cli {
namespace {

enum class Company { none, unknown, others };

/// Starting MPI takes a while, and a lone process needs none.
Company company_by_environment() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* count = std::getenv(name)) return std::atoi(count) > 1 ? Company::others : Company::none;
  }
  // These launchers tell a process its rank, but not how many there are.
  for (const char* name : {"PMIX_RANK", "PALS_RANKID"}) {
    if (const char* rank = std::getenv(name)) return std::atoi(rank) > 0 ? Company::others : Company::unknown;
  }
  return Company::none;
}

#ifdef LTEMIMO_WITH_MPI

/// A core counts in equal parts for the processes that may run on it, and a quota for those in its control group.
double share_of_cores(MPI_Comm machine, int processes) {
  struct Allocation {
    cpu_set_t cores;
    std::size_t group;
  } own{};
  sched_getaffinity(0, sizeof own.cores, &own.cores);
  std::ostringstream groups;
  groups << std::ifstream{"/proc/self/cgroup"}.rdbuf();
  own.group = std::hash<std::string>{}(groups.str());
  std::vector<Allocation> all(processes);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, machine);
  double share = 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    const auto has_it = [&](const Allocation& each) { return CPU_ISSET(core, &each.cores); };
    if (has_it(own)) share += 1 / static_cast<double>(std::ranges::count_if(all, has_it));
  }
  constexpr double rounding = 1e-6;
  return std::min(share + rounding,
                  group_limits().cores / static_cast<double>(std::ranges::count(all, own.group, &Allocation::group)));
}

/// MPI's own waits never end if the other process is dead. This counts polls, so that a job may be suspended.
bool completes(MPI_Request& request, std::chrono::milliseconds timeout) {
  constexpr std::chrono::microseconds poll_period{200};
  for (std::int64_t polls = timeout / poll_period; polls > 0; --polls) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return true;
    std::this_thread::sleep_for(poll_period);
  }
  return false;
}

/// MPI may yet touch a message that was given up, so it lasts as long as the program.
std::list<Messenger::Message> messages_under_way;

bool is_in_mpi() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

/// MPI's default handler ends the program on any error.
class MpiMessenger final : public Messenger {
 public:
  explicit MpiMessenger(std::chrono::milliseconds timeout) : timeout_{timeout / 4} {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &place_.process);
    MPI_Comm_size(MPI_COMM_WORLD, &place_.processes);
    MPI_Comm machine{};
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &place_.on_machine);
    MPI_Comm_size(machine, &place_.machine_processes);
    place_.cores = share_of_cores(machine, place_.machine_processes);
    MPI_Comm_free(&machine);
  }
  [[nodiscard]] Place place() const override { return place_; }

  void send(const Message& message) override {
    const std::string& text = messages_under_way.emplace_back(message).text;
    MPI_Isend(text.data(), static_cast<int>(text.size()), MPI_CHAR, message.process, 0, MPI_COMM_WORLD, &request_);
    if (completes(request_, timeout_)) messages_under_way.pop_back();
  }

  [[nodiscard]] std::optional<Message> receive() override {
    int waiting = 0;
    MPI_Status status{};
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &waiting, &status);
    if (waiting == 0) return std::nullopt;
    int length = 0;
    MPI_Get_count(&status, MPI_CHAR, &length);
    Message& coming = messages_under_way.emplace_back(Message{status.MPI_SOURCE, std::string(length, '\0')});
    MPI_Irecv(coming.text.data(), length, MPI_CHAR, coming.process, 0, MPI_COMM_WORLD, &request_);
    if (!completes(request_, timeout_)) return std::nullopt;
    Message message = std::move(coming);
    messages_under_way.pop_back();
    return message;
  }

 private:
  std::chrono::milliseconds timeout_;  // Short enough that the others do not take this process for dead meanwhile.
  MPI_Request request_{};
  Place place_;
};

#endif

}  // namespace

std::unique_ptr<Messenger> join_mpi([[maybe_unused]] std::chrono::milliseconds timeout) {
  const Company company = company_by_environment();
  if (company == Company::none) return nullptr;
#ifdef LTEMIMO_WITH_MPI
  auto messenger = std::make_unique<MpiMessenger>(timeout);
  if (messenger->place().processes > 1) return messenger;
  const char* const fault =
      "The launcher started several processes, but MPI sees one. Use this MPI's own mpirun, or srun --mpi=pmix.";
#else
  const char* const fault =
      "This build has no MPI. Install one, such as libopenmpi-dev, and build again; or start one process.";
#endif
  if (company == Company::others) throw InputError{fault};
  return nullptr;
}

void leave_mpi([[maybe_unused]] int status) {
#ifdef LTEMIMO_WITH_MPI
  if (!is_in_mpi()) return;
  // `MPI_Finalize` would wait for a dead process. The others may come here long before process 0, which comes last.
  int process = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &process);
  MPI_Request request{};
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  while (!completes(request, std::chrono::seconds{5})) {
    if (process == 0) abort_mpi(status);
  }
  MPI_Finalize();
#endif
}

void abort_mpi([[maybe_unused]] int status) {
#ifdef LTEMIMO_WITH_MPI
  std::fflush(nullptr);
  if (is_in_mpi()) MPI_Abort(MPI_COMM_WORLD, status);
#endif
}

}  // namespace ltemimo::cli
