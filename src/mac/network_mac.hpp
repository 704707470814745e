#pragma once

#include <ltemimo/simulation.hpp>
#include <memory>
#include <vector>

#include "core/buffer.hpp"
#include "mac/host_parts.hpp"
#include "mac/news_writer.hpp"

namespace ltemimo {

/// One direction's MAC in every cell of a drop, as the host holds it. While a back end runs the MAC in its jobs, the
/// state here is out of date, but for who is in which row. So the functions that say so need it fetched first.
class NetworkMac {
 public:
  /// `scenes` are the direction's carriers, and must outlive it. `factory` may be empty. Up to `threads` may step it at
  /// once.
  NetworkMac(const SharedDrop& drop, std::vector<const Scene*> scenes, Direction direction,
             const SchedulerFactory& factory, int threads);
  /// Between two steps, for the same scenes or their copies. @throws Error as `OwnSchedulers` does.
  NetworkMac(const NetworkMac& original, std::vector<const Scene*> scenes);
  NetworkMac(const NetworkMac&) = delete;
  NetworkMac& operator=(const NetworkMac&) = delete;
  ~NetworkMac() = default;

  [[nodiscard]] const MacSetup& setup() const { return *setup_; }
  [[nodiscard]] const MacView& view() const { return view_; }
  [[nodiscard]] std::span<std::byte> state() { return state_; }
  // Parts of that. Some of each are empty.
  using StateParts = std::array<std::span<std::byte>, max_carriers + 1>;
  /// All that the host may need in an update, which leaves out the soundings and beams on their way.
  [[nodiscard]] StateParts updated_state() const;
  /// What `write_news` writes.
  [[nodiscard]] StateParts news() const;
  /// With the cells' loads.
  [[nodiscard]] StateParts cell_states() const;
  /// With the users' tallies.
  [[nodiscard]] std::span<std::byte> bearer_states() const {
    return std::as_writable_bytes(std::span(view_.bearers.bearers.data, view_.bearers.bearers.size));
  }

  [[nodiscard]] PacketAccounts& packets() { return packets_; }
  [[nodiscard]] const PacketAccounts& packets() const { return packets_; }

  /// For the steps on the host. See the function of that name.
  void share_pdcch_with(NetworkMac& uplink) { share_pdcch(view_, uplink.view_); }

  /// Whether its steps need `HostParts`.
  [[nodiscard]] bool needs_host() const;
  /// Puts that of each drop of a batch into `memory`, for its jobs to run. The result's pointers lead there.
  [[nodiscard]] static std::vector<MacView> place(std::span<NetworkMac* const> macs, SceneMemory& memory);

  /// The host's part of every step, wherever the rest runs. `answered` is the job of 4 ms ago, or null at the start.
  void account_packets(CellId cell, const MacJob* answered, const MacJob& next);

  /// Whether a group of `MacSetup` has a scheduler of the driver's.
  [[nodiscard]] bool has_own_scheduler(int group) const;
  /// The rest of a step, for one group, on the host.
  void step(int group, const MacJob& job, int thread);
  /// What such a step takes on that thread. The second has room for any group.
  [[nodiscard]] HostParts host_parts(int thread);
  [[nodiscard]] std::span<Contender> contenders(int thread) { return workspaces_[thread].contenders; }

  /// The result is the packet's number. @throws InputError if the user lacks that bearer, or it is a full buffer.
  std::int64_t push_packet(UeId user, int bearer, int bytes, Tti now, std::int64_t tag, bool present);

  /// See `PacketAccounts::foretell`.
  void foretell_packets(std::span<const MacJob* const> unsettled, Tti tti);
  /// Appends the grants of a job that was observed, and moves out the packets that have ended since the last call.
  void collect(const MacJob& job, std::vector<GrantOutcome>& grants, std::vector<PacketOutcome>& packets);

  /// After an update of the scenes, in which these users have moved. The MAC must follow it before the step `now`.
  void write_news(Tti now, std::span<const UeMove> moves);

  // These need the state, with every job concluded.
  /// For the jobs that are left after the last step.
  void answer(const MacJob& job);
  /// After `write_news`, in the place of the jobs' side.
  void follow_news_here();
  /// Between the two. If the news end a user's HARQ processes, the blocks that it has decoded count, though no ACK will
  /// come. Only the host can do this.
  void deliver_before_release(UeId user, Tti now);
  /// Scenes that can change, in the place of its own, with the same users in the same cells. `share_pdcch_with` must
  /// follow.
  void take_scenes(std::vector<const Scene*> scenes);
  /// Of all that has been answered so far.
  void forget_counts();
  void transfer(Archive& archive) { archive(state_, packets_, muting_states_); }
  /// Writes the output of a job that has not been answered once more: after those changes, or for a new observer.
  void report_again(const MacJob& job);
  /// In all HARQ processes.
  [[nodiscard]] std::int64_t bits_in_harq() const;

 private:
  /// One thread's.
  struct alignas(64) Workspace {
    OwnSchedulerRoom room;
    std::vector<Contender> contenders;
  };

  /// Where a view's pointers lead. Constant tables are in `memory`, or if that is null in place.
  struct Places {
    std::byte* state;
    std::byte* rooms;
    const CellParams* cells;
    SceneMemory* memory;
  };

  [[nodiscard]] IdsBelow<CellId> cells() const { return {setup_->params.cells}; }
  [[nodiscard]] IdsBelow<CarrierId> carriers() const { return {setup_->params.carriers}; }
  [[nodiscard]] std::size_t room_bytes() const;
  [[nodiscard]] MacView view_of(const Places& places, bool fresh = false) const;
  void prepare_host(std::size_t threads, bool fresh);
  void list_rows();
  /// The result is whether anybody has come or gone.
  bool note_presence();

  std::shared_ptr<const MacSetup> setup_;
  std::vector<const Scene*> scenes_;  // [carrier]
  std::vector<std::byte, HugePageAllocator<std::byte>> state_;
  PacketAccounts packets_;
  OwnSchedulers own_schedulers_;
  std::vector<MutingState> muting_states_;  // [carrier]; empty without muting, like the next.
  std::vector<Muting> muting_;
  std::vector<CompScheduler> comp_;  // [carrier]; empty but in mode 10.
  Buffer<std::byte> rooms_;
  std::vector<Workspace> workspaces_;  // [thread]
  MacView view_{};
};

}  // namespace ltemimo
