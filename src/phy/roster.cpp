#include "phy/roster.hpp"

#include <numeric>

namespace ltemimo {

void Roster::seat(const Network& network) {
  first_seat.assign(network.cells.size() + 1, 0);
  user_at.resize(network.users.size());
  seat_of.clear();
  for (const User& user : network.users) seat_of.push_back(first_seat[user.cell + 1]++);
  std::partial_sum(first_seat.begin(), first_seat.end(), first_seat.begin());
  for (int user = 0; user < std::ssize(seat_of); ++user) {
    seat_of[user] += first_seat[network.users[user].cell];
    user_at[seat_of[user]] = user;
  }
}

}  // namespace ltemimo
