#include <cstring>

#include "kernels.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

using namespace std::chrono_literals;

class EachLaunchMode : public ::testing::TestWithParam<LaunchMode> {
 protected:
  void SetUp() override {
    LTEMIMO_NEEDS_GPU();
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }

  static std::unique_ptr<cuda::StreamPool> make_pool(int streams, std::chrono::milliseconds timeout = 30s) {
    return std::make_unique<cuda::StreamPool>(
        cuda::StreamPoolOptions{"Test", streams, sizeof(Orders), sizeof(int), GetParam(), timeout}, follow_orders);
  }

  static void launch(cuda::StreamPool& pool, int stream, const Orders& orders) {
    std::memcpy(pool.input(stream).data(), &orders, sizeof orders);
    pool.launch(stream);
  }

  /// A fault spoils the process's CUDA context, so this runs in a process of its own.
  [[noreturn]] static void print_error_of_fault() {
    try {
      const auto pool = make_pool(2);
      launch(*pool, 1, {0, 0, true});
      pool->wait(1);
    } catch (const DeviceError& error) {
      std::fputs(error.what(), stderr);
    }
    std::_Exit(0);
  }
};

INSTANTIATE_TEST_SUITE_P(StreamPool, EachLaunchMode, ::testing::Values(LaunchMode::graph, LaunchMode::single),
                         [](const auto& test) { return test.param == LaunchMode::graph ? "graph" : "single"; });

TEST_P(EachLaunchMode, EachStreamHasItsOwnBuffers) {
  const auto pool = make_pool(3);
  for (int round = 0; round < 50; ++round) {
    for (int stream = 0; stream < 3; ++stream) launch(*pool, stream, {100 * stream + round, 0, false});
    for (int stream = 2; stream >= 0; --stream) {
      EXPECT_GT(pool->wait(stream), 0ns);
      int doubled = 0;
      std::memcpy(&doubled, pool->output(stream).data(), sizeof doubled);
      ASSERT_EQ(doubled, 200 * stream + 2 * round);
    }
  }
}

TEST_P(EachLaunchMode, AStreamThatStopsAnsweringThrowsAndIsNotWaitedFor) {
  cudaStream_t stalled = nullptr;
  const auto kernels = [&](const cuda::StreamContext& context) {
    stalled = context.stream;
    follow_orders(context);
  };
  {
    const auto bystander = make_pool(1);
    cuda::StreamPool pool{{"Test", 1, sizeof(Orders), sizeof(int), GetParam(), 300ms}, kernels};
    launch(pool, 0, {0, 2000, false});
    EXPECT_THAT([&] { pool.wait(0); }, throws_saying<DeviceError>("Test stream 0 has not answered for 300 ms"));
  }
  EXPECT_EQ(cudaStreamQuery(stalled), cudaErrorNotReady);
  EXPECT_EQ(cudaStreamSynchronize(stalled), cudaSuccess);
  EXPECT_FALSE(cuda::StreamPool::any_stream_hangs());
}

TEST_P(EachLaunchMode, ADeviceErrorThrows) {
  EXPECT_EXIT(print_error_of_fault(), ::testing::ExitedWithCode(0), "CUDA failed while");
}

}  // namespace
}  // namespace ltemimo::testing
