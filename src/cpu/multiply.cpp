#include <Eigen/Core>
#include <algorithm>

#include "cpu/cpu_launcher.hpp"

namespace ltemimo {

void CpuLauncher::multiply(const MatrixProduct& product) const {
  using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Eigen::Map<const Rows> left{product.left, product.rows, product.inner};
  const Eigen::Map<const Rows> right{product.right, product.inner, product.cols};
  Eigen::Map<Rows> result{product.result, product.rows, product.cols};
  // Fixed blocks make the order of each sum independent of the threads, and keep Eigen's panels on the stack.
  constexpr int block_rows = 64;
  constexpr int block_inner = 256;
  threads_.for_ranges(divide_up(product.rows, block_rows), [&](int begin, int end) {
    for (int row = begin * block_rows; row < end * block_rows; row += block_rows) {
      const int rows = std::min(block_rows, product.rows - row);
      result.middleRows(row, rows).setZero();
      for (int k = 0; k < product.inner; k += block_inner) {
        const int inner = std::min(block_inner, product.inner - k);
        result.middleRows(row, rows).noalias() += left.block(row, k, rows, inner) * right.middleRows(k, inner);
      }
    }
  });
}

}  // namespace ltemimo
