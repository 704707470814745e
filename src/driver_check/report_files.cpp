// A report as text, as JUnit XML, and as the vendor's files.

#include "driver_check/report_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/detector.hpp>

#include "core/host/text.hpp"
#include "output/output_directory.hpp"

namespace ltemimo {

using driver_check::word_for;

std::string to_text(const StreamReport& report) {
  std::string text = fmt::format("Verdict: {}\n{}\n\n", word_for(report.verdict), report.summary);
  for (const StreamCheck& check : report.checks)
    text += fmt::format("  {:<16}{}\n", check.verdict == StreamVerdict::regression ? "FAILED" : word_for(check.verdict),
                        check.name);
  const auto list = [&](const char* title, const std::vector<std::string>& lines) {
    if (!lines.empty()) text += fmt::format("\n{}:\n", title);
    for (const std::string& line : lines) text += fmt::format("  {}\n", line);
  };
  list("What moved", report.changes);
  list("Notes", report.notes);
  return terminal_text(text);
}

void write_junit(const StreamReport& report, const std::filesystem::path& path) {
  const auto count = [&](StreamVerdict verdict) {
    return std::ranges::count(report.checks, verdict, &StreamCheck::verdict);
  };
  const std::string totals = fmt::format(R"(name="ltemimo.streams" tests="{}" failures="{}" errors="0")",
                                         report.checks.size(), count(StreamVerdict::regression));
  std::string text =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0} skipped=\"{1}\">\n",
                  totals, count(StreamVerdict::inconclusive) + count(StreamVerdict::not_comparable));
  for (const StreamCheck& check : report.checks) {
    text += fmt::format(R"(    <testcase classname="ltemimo.streams" name="{}">)", markup_text(check.name));
    if (check.verdict == StreamVerdict::regression) {
      text +=
          fmt::format(R"(<failure message="{}">{}</failure>)", markup_text(report.summary), markup_text(check.detail));
    } else if (check.verdict != StreamVerdict::pass) {
      text += fmt::format(R"(<skipped message="{}"/>)", markup_text(check.detail));
    }
    text += "</testcase>\n";
  }
  write_single_file(path, SingleFile::junit,
                    text + fmt::format("    <system-out>{}</system-out>\n  </testsuite>\n</testsuites>\n",
                                       markup_text(to_text(report))));
}

void write_vendor_case(const StreamReport& report, const std::filesystem::path& directory) {
  if (report.vendor_report.empty()) throw Error{"Only a regression has a case for the vendor."};
  std::vector files{NamedText{"vendor-report.md", report.vendor_report}};
  if (!report.reproducer.empty()) files.push_back({"reproducer.cu", report.reproducer});
  write_outputs(directory, files, {"reproducer.cu"});
}

}  // namespace ltemimo
