#include "phy/job_rows.hpp"

#include <numeric>

namespace ltemimo {

void JobRows::assign(const Network& network) {
  first_row.assign(network.cells.size() + 1, 0);
  user_in.resize(network.users.size());
  row_of.clear();
  for (const User& user : network.users) row_of.push_back(first_row[user.cell + 1]++);
  std::partial_sum(first_row.begin(), first_row.end(), first_row.begin());
  for (int user = 0; user < std::ssize(row_of); ++user) {
    row_of[user] += first_row[network.users[user].cell];
    user_in[row_of[user]] = user;
  }
}

}  // namespace ltemimo
