#include "phy/job_writer.hpp"

#include "lte/mcs.hpp"
#include "lte/transport_block.hpp"

namespace ltemimo {

JobWriter::JobWriter(const Network& network, Direction direction)
    : direction_{direction},
      cells_{static_cast<int>(network.cells.size())},
      carrier_{PrbSet::run(0, network.prbs)},
      listener_of_(direction == Direction::downlink ? network.users.size() : network.cells.size(), -1) {
  for (const User& user : network.users) serving_cell_.push_back(user.cell);
}

void JobWriter::begin(const JobInput& input, Tti tti) {
  input_ = input;
  *input_.header = {static_cast<int>(tti), 0, 0, 0};
  cell_ = -1;
}

void JobWriter::advance_to(int cell) {
  while (cell_ < cell) {
    input_.cell_begin[++cell_] = input_.header->transmissions;
    cell_prbs_ = {};
  }
}

int JobWriter::transmit(const Grant& grant, float prb_power_mw, int capture) {
  advance_to(serving_cell_[grant.user]);
  const int index = input_.header->transmissions++;
  Transmission& sent = input_.transmissions[index];
  sent = {.prbs = grant.prbs,
          .user = grant.user,
          .cell = cell_,
          .prb_power_mw = prb_power_mw,
          .capture = static_cast<std::int16_t>(capture),
          .first_prb = static_cast<std::uint8_t>(grant.prbs.first()),
          .last_prb = static_cast<std::uint8_t>(grant.prbs.last()),
          .prb_count = static_cast<std::uint8_t>(grant.prbs.size()),
          .rank = static_cast<std::uint8_t>(grant.rank),
          .modulation = {},
          .shares_prbs = false,
          .pmi = grant.pmi};
  for (int codeword = 0; codeword < codeword_count(grant.rank); ++codeword) {
    sent.modulation[codeword] =
        static_cast<std::uint8_t>(modulation_index(mcs_table[direction_][grant.mcs[codeword]].bits_per_symbol));
  }
  if (cell_prbs_.overlaps(grant.prbs)) {
    for (int i = input_.cell_begin[cell_]; i <= index; ++i) input_.transmissions[i].shares_prbs = true;
  }
  cell_prbs_ |= grant.prbs;
  listen(grant.user, grant.prbs);
  return index;
}

void JobWriter::measure(int user) {
  input_.measured[input_.header->measured++] = user;
  listen(user, carrier_);
}

void JobWriter::listen(int user, PrbSet prbs) {
  const int receiver = direction_ == Direction::downlink ? user : serving_cell_[user];
  int& listener = listener_of_[receiver];
  if (listener < 0) {
    listener = input_.header->listeners++;
    input_.listeners[listener] = {{}, receiver};
  }
  input_.listeners[listener].prbs |= prbs;
}

void JobWriter::end() {
  advance_to(cells_);
  for (int i = 0; i < input_.header->listeners; ++i) listener_of_[input_.listeners[i].receiver] = -1;
}

}  // namespace ltemimo
