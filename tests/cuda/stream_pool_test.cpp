#include <cuda_runtime_api.h>

#include <cstring>

#include "kernels.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

using namespace std::chrono_literals;

class EachKindOfPool : public ::testing::TestWithParam<std::tuple<LaunchMode, Completion>> {
 protected:
  void SetUp() override {
    LTEMIMO_NEEDS_GPU();
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }

  static StreamPoolOptions options(int streams, TimingLevel timing = TimingLevel::basic,
                                   std::chrono::milliseconds timeout = 30s) {
    return {"Test", streams, sizeof(Orders), sizeof(int), std::get<0>(GetParam()), std::get<1>(GetParam()),
            timing, timeout};
  }

  static void launch(StreamPool& pool, int stream, const Orders& orders) {
    std::memcpy(pool.input(stream).data(), &orders, sizeof orders);
    pool.launch(stream);
  }

  /// A fault spoils the process's CUDA context, so this runs in a process of its own.
  [[noreturn]] static void print_error_of_fault() {
    try {
      StreamPool pool{options(2), follow_orders};
      launch(pool, 1, {0, 0, true});
      pool.wait(1);
    } catch (const DeviceError& error) {
      std::fputs(error.what(), stderr);
    }
    std::_Exit(0);
  }
};

INSTANTIATE_TEST_SUITE_P(StreamPool, EachKindOfPool,
                         ::testing::Combine(::testing::Values(LaunchMode::graph, LaunchMode::single),
                                            ::testing::Values(Completion::callback, Completion::polling)),
                         [](const auto& test) {
                           return std::string{std::get<0>(test.param) == LaunchMode::graph ? "graph" : "single"} +
                                  (std::get<1>(test.param) == Completion::callback ? "_callback" : "_polling");
                         });

TEST_P(EachKindOfPool, EachStreamHasItsOwnBuffers) {
  StreamPool pool{options(3), follow_orders};
  for (int round = 0; round < 50; ++round) {
    for (int stream = 0; stream < 3; ++stream) launch(pool, stream, {100 * stream + round, 0, false});
    for (int stream = 2; stream >= 0; --stream) {
      const JobTimes times = pool.wait(stream);
      EXPECT_GT(times.finished, times.launched);
      int doubled = 0;
      std::memcpy(&doubled, pool.output(stream).data(), sizeof doubled);
      ASSERT_EQ(doubled, 200 * stream + 2 * round);
    }
  }
}

TEST_P(EachKindOfPool, AKernelsKnownLengthShowsInItsOwnStage) {
  StreamPool pool{options(2, TimingLevel::detailed), follow_orders};
  for (const int stall_ms : {20, 3, 40}) {
    launch(pool, 1, {0, stall_ms, false});
    const JobTimes times = pool.wait(1);
    ASSERT_TRUE(times.device);
    const DeviceTimes d = times.device.value_or(DeviceTimes{});
    EXPECT_TRUE(std::ranges::is_sorted(
        std::array{times.launched, d.started, d.uploaded, d.computed, d.downloaded, times.finished}));
    EXPECT_GE(d.computed - d.uploaded, stall_ms * 990us);
  }
}

TEST_P(EachKindOfPool, MisuseIsRefusedAndThePoolCarriesOn) {
  EXPECT_THROW((StreamPool{options(0), follow_orders}), InputError);
  EXPECT_THROW((StreamPool{options(1), [](const StreamContext&) { return int{cudaErrorInvalidValue}; }}), DeviceError);
  StreamPool pool{options(1, TimingLevel::off), follow_orders};
  EXPECT_THROW(pool.wait(0), Error);
  launch(pool, 0, {1, 0, false});
  EXPECT_TRUE(pool.busy(0));
  EXPECT_THROW(pool.launch(0), Error);
  EXPECT_THROW(std::ignore = pool.input(0), Error);
  EXPECT_EQ(pool.wait(0).finished, TimePoint{});
  EXPECT_EQ(pool.output(0)[0], std::byte{2});
}

TEST_P(EachKindOfPool, AStreamThatStopsAnsweringThrowsAndIsNotWaitedFor) {
  cudaStream_t stalled = nullptr;
  const auto kernels = [&](const StreamContext& context) {
    stalled = context.stream;
    return follow_orders(context);
  };
  StreamPool survivor{options(1), follow_orders};
  {
    const StreamPool bystander{options(1), follow_orders};
    StreamPool pool{options(1, TimingLevel::basic, 200ms), kernels};
    launch(pool, 0, {0, 1000, false});
    EXPECT_THAT([&] { pool.wait(0); }, throws_saying<TimeoutError>("Test stream 0 has not answered for 200 ms"));
  }
  EXPECT_FALSE(survivor.drain());
  EXPECT_EQ(cudaStreamQuery(stalled), cudaErrorNotReady);
  EXPECT_EQ(cudaStreamSynchronize(stalled), cudaSuccess);
  EXPECT_TRUE(survivor.drain());
}

TEST_P(EachKindOfPool, ADeviceErrorThrows) {
  EXPECT_EXIT(print_error_of_fault(), ::testing::ExitedWithCode(0), "CUDA failed while");
}

}  // namespace
}  // namespace ltemimo::testing
