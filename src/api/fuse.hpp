#pragma once

#include <ltemimo/errors.hpp>

namespace ltemimo {

/// Blows when an operation throws half way, after which the object behind it refuses to go on.
class Fuse {
 public:
  template <class Operation>
  void guard(const Operation& operation) {
    if (blown_) throw Error{"This object cannot go on: an earlier call failed, or is still running. Make a new one."};
    blown_ = true;
    operation();
    blown_ = false;
  }

 private:
  bool blown_ = false;
};

}  // namespace ltemimo
