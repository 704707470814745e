#pragma once

#pragma GCC visibility push(default)
namespace ltemimo {

/// A measured ratio, with its 95% confidence interval.
struct Proportion {
  double value = 0;
  double low = 0;
  double high = 0;
};

}  // namespace ltemimo
#pragma GCC visibility pop
