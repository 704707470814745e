#include "cli/mpi_messenger.hpp"

#include <cstdlib>

#ifdef LTEMIMO_WITH_MPI
#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "core/host/machine.hpp"
#endif

namespace ltemimo::cli {
namespace {

/// Starting MPI takes a while, and a lone process needs none.
bool is_one_of_several() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* count = std::getenv(name)) return std::atoi(count) > 1;
  }
  return false;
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

/// MPI's default handler ends the program on any error.
class MpiMessenger final : public Messenger {
 public:
  MpiMessenger() {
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
  MpiMessenger(const MpiMessenger&) = delete;
  MpiMessenger& operator=(const MpiMessenger&) = delete;
  /// After an exception the others would never join in, and `abort_mpi` ends them.
  ~MpiMessenger() override {
    if (std::uncaught_exceptions() == 0) MPI_Finalize();
  }

  [[nodiscard]] Place place() const override { return place_; }

  void send(const Message& message) override {
    MPI_Send(message.text.data(), static_cast<int>(message.text.size()), MPI_CHAR, message.process, 0, MPI_COMM_WORLD);
  }

  [[nodiscard]] std::optional<Message> receive() override {
    int waiting = 0;
    MPI_Status status{};
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &waiting, &status);
    if (waiting == 0) return std::nullopt;
    int length = 0;
    MPI_Get_count(&status, MPI_CHAR, &length);
    Message message{status.MPI_SOURCE, std::string(length, '\0')};
    MPI_Recv(message.text.data(), length, MPI_CHAR, message.process, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }

 private:
  Place place_;
};

#endif

}  // namespace

std::unique_ptr<Messenger> join_mpi() {
  if (!is_one_of_several()) return nullptr;
#ifdef LTEMIMO_WITH_MPI
  auto messenger = std::make_unique<MpiMessenger>();
  if (messenger->place().processes > 1) return messenger;
  throw InputError{
      "The launcher started several processes, but MPI sees one. Use this MPI's own mpirun, or srun --mpi=pmix."};
#else
  throw InputError{
      "This build has no MPI. Install one, such as libopenmpi-dev, and build again; or start one process."};
#endif
}

void abort_mpi([[maybe_unused]] int status) {
#ifdef LTEMIMO_WITH_MPI
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started != 0 && ended == 0) MPI_Abort(MPI_COMM_WORLD, status);
#endif
}

}  // namespace ltemimo::cli
