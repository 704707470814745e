// Verdicts on recordings from an H100, as they were made and with known changes.

#include <random>

#include "cuda/probes/stamps.hpp"
#include "driver_check/recordings.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

using driver_check::Case;
using driver_check::Recording;
using driver_check::Work;
using ::testing::Contains;
using ::testing::HasSubstr;

struct Injected {
  const char* name;
  StreamCause cause;
  bool needs_baseline;
  const char* words;
};

class EachFault : public ::testing::TestWithParam<Injected> {};

INSTANTIATE_TEST_SUITE_P(
    Detector, EachFault,
    ::testing::Values(Injected{"interleave", StreamCause::interleaving, false,
                               "also with empty kernels, from 1 + 1 to 16 + 16 streams"},
                      Injected{"one-queue", StreamCause::lost_overlap, false, "graphs still overlap"},
                      Injected{"blocking", StreamCause::blocking_launches, false, "Launches block"},
                      Injected{"callbacks", StreamCause::slow_callbacks, true, "polling is little affected"},
                      Injected{"stalls", StreamCause::stalls, true, "stalls in the launch calls"},
                      Injected{"launches", StreamCause::slow_launches, true, "enqueue calls are slower"},
                      Injected{"hang", StreamCause::hang, false, "hung in"},
                      Injected{"lost_callback", StreamCause::wrong_callbacks, false, "Callbacks are lost"},
                      Injected{"wrong_result", StreamCause::wrong_results, false, "serial execution"}),
    [](const auto& test) {
      std::string name = test.param.name;
      std::erase(name, '-');
      return name;
    });

TEST_P(EachFault, IsCaughtAndNamed) {
  const Recording faulty = recorded(GetParam().name);
  std::vector reports{compare(recorded("healthy-1"), faulty), compare(recorded("healthy-3"), faulty)};
  if (!GetParam().needs_baseline) reports.push_back(judge_streams(wrap(faulty)));
  for (const StreamReport& report : reports) {
    EXPECT_EQ(report.verdict, StreamVerdict::regression);
    EXPECT_EQ(report.cause, GetParam().cause);
    EXPECT_THAT(report.summary, HasSubstr(GetParam().words));
    EXPECT_THAT(report.reproducer, HasSubstr("int main()"));
    EXPECT_THAT(report.vendor_report, HasSubstr("gpu = NVIDIA H100"));
  }
}

TEST(Verdict, HealthyRecordingsPassAloneAndAgainstEachOther) {
  const std::array healthy{recorded("healthy-1"), recorded("healthy-2"), recorded("healthy-3")};
  for (const Recording& recording : healthy) {
    EXPECT_EQ(judge_streams(wrap(recording)).verdict, StreamVerdict::pass);
    for (const Recording& baseline : healthy) {
      const StreamReport report = compare(baseline, recording);
      EXPECT_EQ(report.verdict, StreamVerdict::pass) << report.summary;
      EXPECT_EQ(report.reproducer, "");
    }
  }
}

TEST(Verdict, AHostThatWakesTheCallbackThreadLateIsNotedAndPasses) {
  const Recording base = recorded("healthy-prompt-callbacks");
  const Recording late = recorded("healthy-late-callbacks");
  const StreamReport report = compare(base, late);
  EXPECT_EQ(report.verdict, StreamVerdict::pass) << report.summary;
  EXPECT_THAT(report.notes, Contains(HasSubstr("Callbacks come later")));
  EXPECT_EQ(compare(base, late, {.callback_us = 0}).verdict, StreamVerdict::regression);
  EXPECT_EQ(compare(late, recorded("callbacks")).cause, StreamCause::slow_callbacks);
  EXPECT_EQ(compare(base, recorded("healthy-held-up-enqueues")).verdict, StreamVerdict::pass);
  EXPECT_EQ(compare(base, recorded("healthy-held-up-enqueues"), {.callback_us = 0}).verdict, StreamVerdict::regression);
}

TEST(Verdict, RandomNoiseRaisesNoAlarm) {
  const Recording base = recorded("healthy-1");
  std::mt19937 random{11};
  std::lognormal_distribution<double> noise{0, 0.25};
  const auto noisy = [&] {
    return changed(base, [&](const Case&, const auto&, double us) { return us * noise(random); });
  };
  for (int trial = 0; trial < 20; ++trial) EXPECT_NE(compare(noisy(), noisy()).verdict, StreamVerdict::regression);
}

TEST(Verdict, ARegressionMustExceedBothThresholds) {
  const Recording base = recorded("healthy-1");
  EXPECT_EQ(compare(base, slowed(base, 1.04)).verdict, StreamVerdict::pass);
  EXPECT_EQ(compare(base, slowed(base, 0.2)).verdict, StreamVerdict::pass);
  EXPECT_EQ(compare(base, slowed(base, 1.5)).verdict, StreamVerdict::regression);
  EXPECT_EQ(compare(base, slowed(base, 1.5), {.relative_pct = 60}).verdict, StreamVerdict::pass);
  EXPECT_EQ(compare(base, slowed(base, 1.5), {.absolute_us = 1e5}).verdict, StreamVerdict::pass);
  EXPECT_THROW(std::ignore = compare(base, base, {.relative_pct = -1}), InputError);
}

TEST(Verdict, TheCauseFollowsFromWhatIsSpared) {
  const Recording base = recorded("healthy-1");
  const auto cause_if = [&](double factor, const auto& affected) {
    return compare(base, changed(base, [&](const Case& each, const driver_check::Figure& figure,
                                           double us) { return affected(each, figure) ? factor * us : us; }))
        .cause;
  };
  const auto is_enqueue = [](const driver_check::Figure& figure) {
    return std::string_view{figure.key}.starts_with("enqueue");
  };
  EXPECT_EQ(cause_if(3, [&](const Case& c, const auto& f) { return c.work == Work::real && !is_enqueue(f); }),
            StreamCause::slow_kernels);
  EXPECT_EQ(cause_if(3, [&](const Case& c, const auto& f) { return c.work == Work::copies && !is_enqueue(f); }),
            StreamCause::slow_copies);
  EXPECT_EQ(cause_if(1.45, [](const Case& c, const auto&) { return c.traffic == driver_check::Traffic::interleaved; }),
            StreamCause::interleaving);
  EXPECT_EQ(cause_if(10, [](const Case& c, const auto&) { return c == Case{.streams = 16}; }),
            StreamCause::interleaving);
  EXPECT_EQ(cause_if(10, [](const Case&, const auto& f) { return f.kind == driver_check::Kind::tail; }),
            StreamCause::stalls);

  Recording throttled = slowed(base, 1.5);
  for (double& ns : throttled.controls.at("random_access_ns")) ns *= 1.5;
  EXPECT_EQ(compare(base, throttled).cause, StreamCause::slower_card);
  for (const char* fault : {"interleave", "callbacks"}) {
    Recording both = recorded(fault);
    both.controls = throttled.controls;
    EXPECT_EQ(compare(base, both).cause, compare(base, recorded(fault)).cause);
  }
  const auto graphs_only = [](const Case& c, const auto&, double us) {
    return c.launch == LaunchMode::graph ? 3 * us : us;
  };
  EXPECT_THAT(compare(base, changed(base, graphs_only)).summary, HasSubstr("It shows only with graphs."));
}

TEST(Verdict, OnlyAnotherGpuOrMatrixIsNotComparable) {
  const Recording base = recorded("healthy-1");
  Recording other = base;
  other.environment["driver"] = "999.1";
  other.environment["runtime"] = "14.0";
  other.environment["CUDA_LAUNCH_BLOCKING"] = "1";
  EXPECT_EQ(compare(base, other).verdict, StreamVerdict::pass);
  EXPECT_THAT(compare(base, other).notes, Contains(HasSubstr("and is \"999.1\"")));
  other.environment["gpu"] = "NVIDIA H200";
  EXPECT_EQ(compare(base, other).verdict, StreamVerdict::not_comparable);
  other = base;
  ++other.matrix;
  EXPECT_EQ(compare(other, base).verdict, StreamVerdict::not_comparable);
  other = base;
  other.cases.erase(Case{}.id());
  EXPECT_EQ(compare(other, base).verdict, StreamVerdict::not_comparable);
}

TEST(Verdict, WeakEvidenceIsInconclusive) {
  const Recording base = recorded("healthy-1");
  int sample = 0;
  const Recording erratic =
      changed(base, [&](const Case&, const auto&, double us) { return sample++ % 4 == 0 ? 30 * us : us; });
  EXPECT_EQ(compare(base, erratic).verdict, StreamVerdict::inconclusive);
  EXPECT_EQ(compare(recorded("hang"), base).verdict, StreamVerdict::inconclusive);
  Recording hollow = base;
  hollow.cases.clear();
  EXPECT_EQ(compare(hollow, hollow).verdict, StreamVerdict::inconclusive);
  Recording brief = base;
  brief.processes = 2;
  EXPECT_EQ(judge_streams(wrap(brief)).verdict, StreamVerdict::inconclusive);
}

TEST(Verdict, AFaultInTwoProcessesOfEightIsNoPass) {
  for (const char* fault : {"interleave", "one-queue", "stalls"}) {
    const Recording faulty = recorded(fault);
    Recording mixed = recorded("healthy-2");
    for (auto& [id, series] : mixed.cases) {
      for (auto& [key, samples] : series) std::copy_n(faulty.cases.at(id).at(key).begin(), 2, samples.begin());
    }
    EXPECT_NE(compare(recorded("healthy-1"), mixed).verdict, StreamVerdict::pass) << fault;
  }
}

TEST(Verdict, ARuleThatTheBaselineBreaksTooIsNoRegression) {
  const StreamReport report = compare(recorded("one-queue"), recorded("one-queue"));
  EXPECT_EQ(report.verdict, StreamVerdict::pass);
  EXPECT_THAT(report.summary, HasSubstr("baseline is not healthy"));
}

// An H100 SXM has HBM3 of 3,350 GB/s, and PCIe 5 of 63 GB/s each way. A figure beyond these has measured nothing.
TEST(Controls, TheRecordedOnesArePhysicallyPossible) {
  const driver_check::Series controls = recorded("healthy-1").controls;
  const auto within = [](double low, double high) {
    return ::testing::Each(::testing::AllOf(::testing::Gt(low), ::testing::Lt(high)));
  };
  EXPECT_THAT(controls.at("device_copy_gb_per_s"), within(1000, 3350));
  EXPECT_THAT(controls.at("upload_gb_per_s"), within(5, 63));
  EXPECT_THAT(controls.at("random_access_ns"), within(100, 2000));
  EXPECT_THAT(controls.at("random_access_per_ns"), within(1, 3350.0 / 32));  // Each load moves a sector of 32 bytes.
  EXPECT_THAT(controls.at("one_block_us"), within(65536 / 1980.0, 1000));    // Dependent steps, at 1,980 MHz.
}

TEST(Overlap, IsTheSumOfLengthsOverTheirUnion) {
  EXPECT_DOUBLE_EQ(mean_overlap({{0, 10}, {10, 20}, {50, 60}}), 1);
  EXPECT_DOUBLE_EQ(mean_overlap({{5, 15}, {0, 10}, {6, 8}, {100, 105}}), 27.0 / 20);
}

class RecordingFile : public ::testing::Test {
 protected:
  [[nodiscard]] StreamRecording load(const std::string& text) {
    return StreamRecording::load(scratch_.write("r.json", text));
  }

  [[nodiscard]] std::string replaced(const std::string& from, const std::string& to) const {
    return std::string{text_}.replace(text_.find(from), from.size(), to);
  }

  Scratch scratch_;
  std::string text_ = to_json(recorded("healthy-1"));
};

TEST_F(RecordingFile, SurvivesSavingAndAWindowsEditor) {
  load(text_).save(scratch_.path() / "copy.json");
  EXPECT_EQ(scratch_.read("copy.json"), text_);
  EXPECT_EQ(to_json(load("\xEF\xBB\xBF" + replaced("\n", "\r\n")).data()), text_);
}

TEST_F(RecordingFile, ADamagedForeignOrNewerOneGetsAClearError) {
  for (const auto& [text, words] : std::vector<std::pair<std::string, const char*>>{
           {text_.substr(0, 5000), "cut short"},
           {R"({"format_version": 1, "backend": "cpu"})", "is not a stream recording"},
           {std::string(100'000, '['), "nested too deeply"},
           {replaced(R"("format_version": 2)", R"("format_version": 3)"), "Use a newer ltemimo"},
           {replaced(R"("tti_us":[)", R"("tti_us":[1,)"), "should be 8 positive numbers"},
           {replaced(R"("tti_us":[)", R"("tti_us":[-)"), "should be 8 positive numbers"},
           {replaced(R"("tti_us":[)", R"("tti_us":["x",)"), "wrong type"},
           {replaced(R"("controls")", R"("other")"), "\"controls\" is missing"}}) {
    const std::string& content = text;
    EXPECT_THAT([&] { std::ignore = load(content); }, throws_saying<InputError>(words));
  }
}

TEST_F(RecordingFile, RandomDamageGivesAVerdictOrAnInputError) {
  const StreamRecording baseline = load(text_);
  std::mt19937 random{13};
  int refused = 0;
  for (int trial = 0; trial < 60; ++trial) {
    std::string text = text_;
    text[random() % (trial % 2 == 0 ? 2000 : text.size())] = "0-e\",:[}x"[random() % 9];
    try {
      EXPECT_NE(compare_streams(baseline, load(text)).summary, "");
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 20);
}

TEST_F(RecordingFile, ItsTextStaysTextInTheReports) {
  Recording hostile = recorded("hang");
  hostile.fault = {StreamCause::hang, "<b>", "a & \"b\"\x01\n# Title"};
  const StreamReport report = judge_streams(wrap(hostile));
  write_junit(report, scratch_.path() / "junit.xml");
  EXPECT_THAT(scratch_.read("junit.xml"), HasSubstr("while &#60;b&#62;. a &#38; &#34;b&#34; \n"));
  EXPECT_THAT(report.vendor_report, ::testing::Not(HasSubstr("\n# Title")));
  EXPECT_THAT(report.reproducer, ::testing::Not(HasSubstr("Title")));
}

}  // namespace
}  // namespace ltemimo::testing
