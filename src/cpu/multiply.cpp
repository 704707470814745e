#include <Eigen/Core>
#include <algorithm>

#include "cpu/cpu_launcher.hpp"

namespace ltemimo {

void multiply_on_cpu(ThreadPool& threads, const MatrixProduct& product) {
  using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  // Fixed blocks make the order of each sum independent of the threads, and keep Eigen's panels on the stack.
  constexpr int block_rows = 64;
  constexpr int block_inner = 256;
  const int blocks = divide_up(product.rows, block_rows);
  threads.for_ranges(product.count * blocks, [&](int begin, int end) {
    for (int block = begin; block < end; ++block) {
      const std::ptrdiff_t number = block / blocks;
      const int row = block % blocks * block_rows;
      const int rows = std::min(block_rows, product.rows - row);
      const std::ptrdiff_t first = number * product.rows + row;
      const Eigen::Map<const Rows> left{product.left + first * product.inner, rows, product.inner};
      const Eigen::Map<const Rows> right{product.right + number * product.inner * product.cols, product.inner,
                                         product.cols};
      Eigen::Map<Rows> result{product.result + first * product.cols, rows, product.cols};
      result.setZero();
      for (int k = 0; k < product.inner; k += block_inner) {
        const int inner = std::min(block_inner, product.inner - k);
        result.noalias() += left.middleCols(k, inner) * right.middleRows(k, inner);
      }
    }
  });
}

}  // namespace ltemimo
