// Parses each job, judges its sites, and drops the findings that repeat or that a comment suppresses.
#include "tools/audit/audit.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <tuple>

#include "registry/text.h"
#include "tools/audit/parse.h"
#include "tools/audit/rules.h"

namespace warpsmith::audit {
namespace {

/// Clang does not define __NVCC__, and cannot, since the toolkit's headers would then use nvcc's built-ins.
bool hides_asm_for_nvcc(std::string_view skipped) {
  const std::string_view directive = skipped.substr(0, skipped.find('\n'));
  const auto holds = [](std::string_view text, std::string_view words) {
    return std::ranges::any_of(registry::split(words, '|'), [&](std::string_view word) {
      return text.find(word) != std::string_view::npos;
    });
  };
  return holds(directive, "__NVCC__") && !holds(directive, "ifndef|!defined(__NVCC__|!defined __NVCC__") &&
         holds(skipped, "asm(|asm (|asm volatile|__asm");
}

class Merger {
 public:
  explicit Merger(Sources& sources) : sources_(sources) {}

  void add(const Job& job, const TranslationUnit& unit, const std::vector<Verdict>& verdicts) {
    const std::string target = job.target ? job.target->name() : "";
    files_.insert(job.file);
    report_.floors_checked &= job.target.has_value();
    if (!unit.failures.empty()) report_.unparsed.push_back({job.file, target, unit.failures});
    for (const Site& site : unit.sites) statements_.emplace(site.location, site.keyword, site.text);
    for (const Verdict& verdict : verdicts) {
      const Site& site = *verdict.site;
      const bool suppressed = sources_.suppresses(verdict.rule, site.keyword, site.closing) ||
                              sources_.suppresses(verdict.rule, site.location, site.location);
      add({site.location, site.keyword, verdict.rule, verdict.severity, verdict.reason, verdict.fix,
           sources_.edits(site, verdict.repair)},
          target, suppressed);
    }
    for (const auto& [begin, end] : unit.skipped) {
      const std::string_view text = sources_.text(begin.file);
      if (end > text.size() || !hides_asm_for_nvcc(text.substr(begin.offset, end - begin.offset))) continue;
      add({begin, begin, Rule::unchecked_asm, Severity::warning,
           "the asm in this branch is not checked, because only nvcc defines __NVCC__",
           "test __CUDACC__ instead"},
          target, sources_.suppresses(Rule::unchecked_asm, begin, begin));
    }
  }

  Report finish() {
    for (auto& [key, finding] : findings_) report_.findings.push_back(std::move(finding));
    std::ranges::sort(report_.unparsed, [](const Unparsed& a, const Unparsed& b) {
      return std::tie(a.file, a.target) < std::tie(b.file, b.target);
    });
    report_.files = files_.size();
    report_.statements = statements_.size();
    report_.suppressed = suppressed_.size();
    return std::move(report_);
  }

 private:
  using Key = std::tuple<Location, Location, Rule, std::string>;

  void add(const Finding& finding, const std::string& target, bool suppressed) {
    Key key(finding.location, finding.definition, finding.rule, finding.reason);
    if (suppressed) {
      suppressed_.insert(std::move(key));
      return;
    }
    Finding& merged = findings_.try_emplace(std::move(key), finding).first->second;
    merged.severity = std::max(merged.severity, finding.severity);
    // An edit must be right for every file and architecture that shares the statement.
    if (merged.edits != finding.edits) merged.edits.clear();
    if (!target.empty()) merged.targets.insert(target);
  }

  Sources& sources_;
  Report report_;
  std::map<Key, Finding> findings_;
  std::set<Key> suppressed_;
  std::set<std::string> files_;
  std::set<std::tuple<Location, Location, std::string>> statements_;
};

}  // namespace

std::size_t Report::count(Severity severity) const {
  return std::ranges::count(findings, severity, &Finding::severity);
}

Report run_audit(std::span<const Job> jobs, unsigned threads, Sources& sources) {
  Merger merger(sources);
  std::mutex merging;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < jobs.size(); index = next++) {
      const TranslationUnit unit = parse_as_nvcc(jobs[index]);
      const std::vector<Verdict> verdicts = check(unit, jobs[index]);
      const std::scoped_lock lock(merging);
      merger.add(jobs[index], unit, verdicts);
    }
  };
  std::vector<std::future<void>> workers;
  while (workers.size() + 1 < std::min<std::size_t>(threads, jobs.size())) {
    workers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (std::future<void>& worker : workers) worker.get();
  return merger.finish();
}

}  // namespace warpsmith::audit
