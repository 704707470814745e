#pragma once

#include "core/per_drop.hpp"

// A stage is one parallel step of a job, written once for both back ends. It is a small struct of pointers with:
//
//   team_threads               how many CUDA threads work on one item;
//   Scratch                    what they share;
//   items()                    how many items this job has, read from the job's input;
//   run(team, scratch, item)   the work on one item, which touches no other item's output.
//
// `team.for_each(count, body)` calls `body(i)` for every i and returns when all are done: a plain loop on the CPU,
// and a thread block with a barrier on the GPU. All that lies outside these calls is run by every thread of the team.
// The order of each sum is fixed by the stage, so results do not depend on how items are spread over threads.
//
// A launcher has the lane type `Real`,  `run(stage, max_items)`, and `multiply(product)`.

namespace ltemimo {

/// The team of one thread.
struct Alone {
  template <class Body>
  void for_each(int count, const Body& body) const {
    for (int i = 0; i < count; ++i) body(i);
  }
};

/// result = left x right, each stored row by row, for `count` such products that follow each other.
struct MatrixProduct {
  PerDrop<const float> left;
  PerDrop<const float> right;
  PerDrop<float> result;
  int rows;
  int inner;
  int cols;
  int count;
};

}  // namespace ltemimo
